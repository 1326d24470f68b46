// Runs in the window, and times the timeline in milliseconds.
/* global document, requestAnimationFrame */

const frame = () => new Promise(requestAnimationFrame);
const box = () => document.querySelector(".timeline");

async function time(start, isDone) {
  const started = performance.now();
  start();
  while (!isDone()) await frame();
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

export async function measure(entries) {
  const open = await time(() => document.querySelectorAll("nav button")[1].click(), box);
  const scrollAtTop = await scroll(40);
  const rowHeight = box().querySelector("li").offsetHeight;
  while (box().scrollHeight < entries * rowHeight) {
    box().scrollTop = box().scrollHeight;
    await frame();
  }
  box().scrollTop = box().scrollHeight;
  const scrollWithAllLoaded = await scroll(-40);
  const dragWithAllLoaded = await scroll(-box().scrollHeight / 310);

  const field = document.querySelector("input[type=search]");
  const type = () => Object.assign(field, { value: "nadel" }).dispatchEvent(new Event("input"));
  const searchForOldest = await time(type, () => box()?.querySelectorAll("li").length === 2);
  return { open, scrollAtTop, scrollWithAllLoaded, dragWithAllLoaded, searchForOldest };
}
