// What keeps a click from doing what its maker did not mean: buttons that hold still, a filter for
// double clicks, and a focus that is never lost.

const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PIXELS = 8;

// Unlike `disabled`, `aria-disabled` lets a button keep the focus, and so the widget its keys.
const isEnabled = (button) => button.isConnected && button.ariaDisabled !== "true";

function labelMove(button, { name, meaning = "", confirms, revocable }) {
  button.replaceChildren(confirms ? `Confirm: ${name}` : name, " ", element("small", "", meaning));
  button.classList.toggle("confirms", Boolean(confirms));
  button.classList.toggle("revocable", Boolean(revocable));
  button.dataset.move = name;
  button.title = meaning;
  return button;
}

// A move keeps its place for as long as it is on offer. One that is withdrawn is greyed out, and
// gives its place up only if the pointer is elsewhere and the move is not `halfMade`.
function placeMoves(list, moves, halfMade) {
  const isOffered = (button) => moves.some(({ name }) => name === button.dataset.move);
  if (![...list.children].some(isOffered)) list.replaceChildren();
  const old = [...list.children];
  const free = old.filter((button) => !(isOffered(button) || halfMade || button.matches(":hover")));
  for (const move of moves) {
    const button = old.find(({ dataset }) => dataset.move === move.name) ?? element("button", "");
    labelMove(button, move);
    if (old.includes(button)) continue;
    if (free.length) free.shift().replaceWith(button);
    else list.append(button);
  }
  while (free.includes(list.lastChild)) list.lastChild.remove();
  for (const button of list.children) button.ariaDisabled = !isOffered(button);
}

// The kernel answers faster than a finger, so a second click would make the next decision too.
// Only a button that adds to a half-made move, such as "want H", counts each of its clicks.
function doubleClickFilter(root) {
  let last = null;
  root.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") last = null;
    else if (event.repeat || event.shiftKey || event.ctrlKey || event.metaKey) event.preventDefault();
  });
  return (click) => {
    const near = last && Math.hypot(click.x - last.x, click.y - last.y) < DOUBLE_CLICK_PIXELS;
    const double = near && (click.count > 1 || click.time - last.time < DOUBLE_CLICK_MS);
    if (double && !(click.button === last.button && click.button.matches(".revocable"))) return true;
    last = click;
    return false;
  };
}

// Drawing replaces buttons, and the browser would drop the focus with them. It goes on to another
// button only if it was visible, lest Enter press one that nobody chose.
function keepingFocus(root, change) {
  const old = root.getRootNode().activeElement;
  const focused = root.contains(old);
  const visible = old?.matches(":focus-visible");
  change();
  if (!focused || (old.isConnected && !old.hidden)) return;
  const next = root.querySelector(".card.lit, .moves [aria-disabled=false], .over [data-do=new]");
  ((visible && next) || root).focus({ preventScroll: true });
}
