/* eslint-disable @typescript-eslint/no-unused-vars -- the expressions of forms use these */

class fnArray extends Array {
  filterBy(patterns) {
    const escape = (text) => text.replace(/[\\^$.+?()[\]{}|]/g, "\\$&");
    const tests = Object.entries(patterns).map(([key, pattern]) => {
      return [key, new RegExp(`^${pattern.split("*").map(escape).join("[^]*")}$`)];
    });
    return this.filter((row) => tests.every(([key, test]) => (row[key] ?? null) !== null && test.test(row[key])));
  }

  regexBy(patterns) {
    const tests = Object.entries(patterns).map(([key, pattern]) => [key, new RegExp(pattern)]);
    return this.filter((row) =>
      tests.every(([key, test]) => {
        if (typeof row[key] !== "string") throw new TypeError(`regexBy: ${key} is not a string`);
        return row[key].search(test) >= 0;
      }),
    );
  }

  distinctBy(...keys) {
    const numbers = new Map();
    const numberOf = (value) => numbers.get(value) ?? numbers.set(value, numbers.size).get(value);
    const seen = new Set();
    return this.filter((row) => {
      const combination = keys.map((key) => numberOf(row[key])).join();
      return !seen.has(combination) && seen.add(combination);
    });
  }

  selectAttr(names) {
    const renamings = Object.entries(names);
    return this.map((row) => Object.fromEntries(renamings.map(([name, key]) => [name, row[key]])));
  }

  sortBy(...keys) {
    const orders = keys.map((key) => (key.startsWith("-") ? [key.slice(1), -1] : [key, 1]));
    return this.sort((one, other) => {
      for (const [key, sign] of orders) {
        if (one[key] < other[key]) return -sign;
        if (one[key] > other[key]) return sign;
      }
      return 0;
    });
  }
}

function fnGetNumberedName(names, pattern, fallback, fillGap = false) {
  const [digits] = pattern.match(/#+/) ?? [];
  if (!Array.isArray(names) || !digits) return fallback;
  const shape = new RegExp(`^${pattern.replace(digits, `(?<number>\\d{${digits.length}})`)}$`);
  const taken = new Set(names.flatMap((name) => shape.exec(name)?.groups.number ?? []).map(Number));
  if (taken.size === 0) return fallback;
  const ascending = [...taken].sort((one, other) => one - other);
  const last = fillGap ? ascending.find((number) => !taken.has(number + 1)) : ascending.at(-1);
  return pattern.replace(digits, String(last + 1).padStart(digits.length, "0"));
}

function fnToTable(rows, { tableClass = "", escapeHtml = true, emptyCell = "", includeHeader = true } = {}) {
  const opening = tableClass ? `<table class="${tableClass}">` : "<table>";
  if (!Array.isArray(rows) || rows.length === 0) return `${opening}</table>`;
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  const show = (value) => (escapeHtml ? String(value).replace(/[&<>"]/g, (found) => entities[found]) : value);
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row ?? {})))];
  const line = (tag, cellOf) => `<tr>${columns.map((key) => `<${tag}>${cellOf(key)}</${tag}>`).join("")}</tr>`;
  const head = includeHeader ? `<thead>${line("th", show)}</thead>` : "";
  const body = rows.map((row) => line("td", (key) => ((row?.[key] ?? null) === null ? emptyCell : show(row[key]))));
  return `${opening}${head}<tbody>${body.join("")}</tbody></table>`;
}
