// Runs in the window, and times its screens in milliseconds.
/* global control, document, pick, requestAnimationFrame */

const frame = () => new Promise(requestAnimationFrame);
const box = () => document.querySelector(".timeline");

async function time(start, isDone) {
  const started = performance.now();
  start();
  while (!isDone()) {
    if (performance.now() - started > 60_000) throw new Error(`Gave up waiting for ${isDone}`);
    await frame();
  }
  await frame();
  return Math.round(performance.now() - started);
}

/** The gaps between 300 frames, with a scroll by `step` pixels in each. */
async function scroll(step) {
  const gaps = [];
  for (let last = await frame(); gaps.length < 300; ) {
    box().scrollTop += step;
    const now = await frame();
    gaps.push(Math.round(now - last));
    last = now;
  }
  gaps.sort((a, b) => a - b);
  return { median: gaps[150], p95: gaps[285], worst: gaps[299] };
}

const shows = (selector, count = 1) => () => document.querySelectorAll(selector).length >= count;
const isEmpty = shows("main .empty");

/** From a click until the frame after `isDone`. The button is found first, which takes time too. */
function click(label, isDone) {
  const button = control(label);
  return time(() => button.click(), isDone);
}

function search(text, isDone) {
  const field = document.querySelector("input[type=search]");
  return time(() => Object.assign(field, { value: text }).dispatchEvent(new Event("input")), isDone);
}

async function shares(count) {
  const times = { settings: await click("Settings", shows("main select")) };
  times.shares = await click("Shares", shows("article", count));
  const toggle = control("Share Ablage 1");
  times.switchOff = await click("Share Ablage 1", () => toggle.getAttribute("aria-checked") === "false");
  times.share = await click("Edit Ablage 0", shows(".entry"));
  times.permissions = await click("Permissions", shows(".tools"));
  await click("Shares", shows("article", count));
  times.scriptShare = await click("Edit Skripte", shows("[role=tabpanel] [role=switch]", count - 1));
  times.automations = await click("Automations", shows("article", count));
  times.check = await click("Check connection", shows(".badge", count));
  return times;
}

async function activity(entries) {
  const times = { activity: await click("Activity", box) };
  times.scrollAtTop = await scroll(40);
  const rowHeight = box().querySelector("li").offsetHeight;
  while (box().scrollHeight < entries * rowHeight) {
    box().scrollTop = box().scrollHeight;
    await frame();
  }
  box().scrollTop = box().scrollHeight;
  times.scrollWithManyLoaded = await scroll(-40);
  times.dragWithManyLoaded = await scroll(-box().scrollHeight / 310);

  times.searchForOldest = await search("nadel", () => box()?.querySelectorAll("li").length === 2);
  await search("", shows(".timeline li", 5));
  times.changesOnly = await click("Changes only", isEmpty);
  await click("Changes only", box);
  times.unusedShare = await time(() => pick(control("Share"), "Ablage 98"), isEmpty);
  times.undoSince = await click("Undo since", () => document.querySelector("dialog")?.textContent.includes("nothing to undo"));
  return times;
}

export async function measure(shareCount, scrolledEntries) {
  return { ...(await shares(shareCount)), ...(await activity(scrolledEntries)) };
}
