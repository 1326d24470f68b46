// Runs in the window, ahead of each question that a test asks it.
/* global axe, document */

export function labelOf(element) {
  const text = element.getAttribute("aria-label") ?? (element.labels?.[0] ?? element).textContent;
  return text.replace(/\s+/g, " ").trim();
}

export function control(label) {
  const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const all = [...scope.querySelectorAll("button, input, textarea, select, option")].filter((it) => !it.disabled);
  return all.find((it) => labelOf(it) === label) ?? all.find((it) => labelOf(it).startsWith(label)) ?? null;
}

export function pick(list, text) {
  const option = [...(list?.options ?? [])].find((it) => it.text === text);
  if (!option) return false;
  option.selected = true;
  return list.dispatchEvent(new Event("change", { bubbles: true }));
}

export function inSight(element) {
  element?.scrollIntoView({ block: "center" });
  return element;
}

export function isOn(element) {
  return element && (element.checked ?? element.getAttribute("aria-checked") === "true");
}

export async function findings() {
  const { violations } = await axe.run({ preload: false });
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const spilling = [...document.querySelectorAll("main, aside, dialog")].filter((it) => it.scrollWidth > it.clientWidth);
  return [
    ...serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary}`)),
    ...spilling.map((it) => `${it.tagName} is too wide`),
  ];
}
