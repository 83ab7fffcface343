// Steps through a packed replay, in a page of its own or in a widget.

const PLAYER = `
  <div class="bar">
    <button data-go="first">First</button>
    <button data-go="back">Back</button>
    <button data-go="play">Play</button>
    <button data-go="next">Next</button>
    <button data-go="last">Last</button>
    <label>
      <input type="range" min="0" value="0" aria-label="Step">
      <span class="count"></span>
    </label>
  </div>
  <div class="main">${STAGE}
    <aside>
      <div class="head title"></div>
      <div class="told" role="status"></div>
      <div class="log"><div class="earlier" tabindex="0" aria-label="Earlier moves"></div></div>
    </aside>${SEATS}
  </div>`;
const OPINION = `
  <div class="opinion">
    <div class="head agent"></div>
    <div class="quiet legend"></div>
    <svg class="curve" preserveAspectRatio="none"><path class="zero"/><polyline/><path class="now"/></svg>
    <div class="value"></div>
    <div class="moves"></div>
  </div>`;
const KEYS = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };
const FRAME_MS = 900;
const EARLIER_MOVES = 30;

function drawCurve(find, replay) {
  const points = replay.frames.flatMap(({ opinion }, step) =>
    opinion?.seat === replay.seat ? [`${step},${-opinion.value}`] : []);
  const last = Math.max(replay.frames.length - 1, 1);
  find(".agent").textContent = replay.agent;
  find(".legend").textContent = `Value for ${replay.names[replay.seat]}, from −1 to +1`;
  find(".curve").setAttribute("viewBox", `0 -1.05 ${last} 2.1`);
  find(".zero").setAttribute("d", `M0 0H${last}`);
  find("polyline").setAttribute("points", points.join(" "));
}

function moveRow({ name, meaning, chance, taken }) {
  const row = element("div", taken ? "move taken" : "move");
  row.title = meaning;
  row.style.setProperty("--chance", `${100 * chance}%`);
  for (const words of [taken ? `${name} (played)` : name, `${(100 * chance).toFixed(1)}%`]) {
    row.append(element("span", "", words));
  }
  return row;
}

function showOpinion(find, { frames, names }, step) {
  const { opinion } = frames[step];
  find(".now").setAttribute("d", `M${step} -2V2`);
  find(".value").textContent = opinion
    ? `${names[opinion.seat]} decides. Value ${opinion.value < 0 ? "" : "+"}${opinion.value.toFixed(2)}`
    : "No decision of this seat.";
  find(".moves").replaceChildren(...(opinion?.moves ?? []).map(moveRow));
}

function mount(parent, replay, { onStep = () => {}, keysFrom } = {}) {
  const { root, find } = mountTable(parent, "replay", PLAYER);
  const last = replay.frames.length - 1;
  let step = 0;
  let timer = null;
  find(".title").textContent = replay.title;
  find(".picture").innerHTML = replay.svg;
  find("input").max = last;
  find(".count").style.width = `${`${last} / ${last}`.length}ch`;
  if (replay.agent !== null) {
    find(".told").insertAdjacentHTML("afterend", OPINION);
    drawCurve(find, replay);
  }

  function show(wanted) {
    step = Math.max(0, Math.min(last, wanted));
    const frame = replay.frames[step];
    drawFrame(find, frame, replay.parts, "span");
    find(".told").textContent = frame.move || "Nobody has moved yet.";
    const earlier = replay.frames.slice(Math.max(1, step - EARLIER_MOVES), Math.max(1, step));
    find(".earlier").replaceChildren(...earlier.map(({ move }) => element("div", "", move)).reverse());
    find("input").value = step;
    find(".count").textContent = `${step} / ${last}`;
    if (replay.agent !== null) showOpinion(find, replay, step);
    if (step === last) pause();
  }

  function go(wanted) {
    show(wanted);
    onStep(step);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    find("[data-go=play]").textContent = "Play";
  }

  function command(name) {
    const wasPlaying = timer !== null;
    pause();
    if (name !== "play") {
      go({ first: 0, back: step - 1, next: step + 1, last }[name]);
    } else if (!wasPlaying) {
      if (step === last) go(0);
      timer = setInterval(() => go(step + 1), FRAME_MS);
      find("[data-go=play]").textContent = "Pause";
    }
  }

  root.addEventListener("click", ({ target }) => target.dataset.go && command(target.dataset.go));
  (keysFrom ?? root).addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault(); // or Space would also press the button that has the focus
    if (!(event.repeat && event.key === " ")) command(KEYS[event.key]);
  });
  find("input").addEventListener("input", ({ target }) => {
    pause();
    go(Number(target.value));
  });
  show(0);
  return { show, pause };
}

export default {
  render({ model, el }) {
    function onStep(step) {
      model.set("step", step);
      model.save_changes();
    }
    const player = mount(el, model.get("_replay"), { onStep });
    const follow = () => player.show(model.get("step"));
    model.on("change:step", follow);
    follow();
    return player.pause;
  },
};
