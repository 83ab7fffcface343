"""Records a game from one environment and from a batch. Run where MoviePy is installed."""

from pathlib import Path

import gymnasium
import numpy as np
from moviepy import VideoFileClip

import card_envs  # noqa: F401 (it registers the ids)

ID, OPTIONS = "card_envs/truckin-v0", {"render_mode": "rgb_array", "players": 2, "max_steps": 12}

if __name__ == "__main__":
    one, batch = gymnasium.make(ID, **OPTIONS), gymnasium.make_vec(ID, 1, **OPTIONS)
    recorders = {
        "one": gymnasium.wrappers.RecordVideo(one, "one"),
        "batch": gymnasium.wrappers.vector.RecordVideo(batch, "batch"),
    }
    for folder, env in recorders.items():
        step = env.reset(seed=0)
        pictures = [np.squeeze(env.render())]
        while not any(step[2:4]):
            step = env.step(step[-1]["action_mask"].argmax(axis=-1))
            pictures.append(np.squeeze(env.render()))
        env.close()
        (video,) = Path(folder).glob("*.mp4")
        frames = np.array(list(VideoFileClip(video).iter_frames()), int)
        nearest = [np.abs(frame - pictures).sum(axis=(1, 2, 3)).argmin() for frame in frames]
        assert nearest == list(range(len(pictures))), nearest
        print(folder, len(frames))
