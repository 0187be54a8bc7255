// The parts that pages are built of. Strings only ever become text nodes, so a user's names cannot be markup.

/** @typedef {Node | string} Content */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Content} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const SET_APART =
  /(\d{4}-\d\d-\d\d|ampflow (?:advise|size|skew)|(?<=^|[ (])(?:--[a-z]+ )?[a-z_]{3,}\.[a-zA-Z_](?:[\w.<>=:-]*\w)?)/;

/**
 * A sentence whose dates stay on one line, and whose commands and keys are set as code.
 * @param {string} text
 */
export const prose = (text) =>
  text
    .split(SET_APART)
    .map((part, at) => (at % 2 === 0 ? part : element(/^\d/.test(part) ? "time" : "code", "", part)));

/** @returns {unknown} */
export const embeddedData = () => JSON.parse(document.getElementById("data")?.textContent ?? "null");

/**
 * @param {string} text
 * @param {() => void} act
 */
export function button(text, act) {
  const made = element("button", "", text);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} text
 * @param {Tone} tone
 */
export const badge = (text, tone) => element("span", `badge ${tone}`, text);

/**
 * @param {string} kind of page
 * @param {string} title
 * @param {Tone} tone
 * @param {[string, string][]} facts
 */
export function masthead(kind, title, tone, facts) {
  document.title = `${title} · ampflow`;
  const list = facts.flatMap(([name, value]) => [
    element("dt", "", name),
    element("dd", "", ...prose(value)),
  ]);
  return element(
    "header",
    tone,
    element("p", "brand", element("b", "", "ampflow"), ` ${kind}`),
    element("h1", "", title),
    element("dl", "", ...list),
  );
}

/**
 * @param {string} title
 * @param {string} explanation
 * @param {...Content} children
 */
export function section(title, explanation, ...children) {
  const note = explanation ? [element("p", "note", explanation)] : [];
  return element("section", "card", element("h2", "", title), ...note, ...children);
}

/** @param {string[]} sentences */
export const bullets = (sentences) =>
  element("ul", "", ...sentences.map((text) => element("li", "", ...prose(text))));

/**
 * @param {string[]} headings those that start with > are of figures, which are set to the right
 * @param {Content[][]} rows
 */
export function table(headings, rows) {
  const classes = headings.map((heading) => (heading.startsWith(">") ? "figure" : ""));
  const head = headings.map((heading, at) => element("th", classes[at], heading.replace(/^>/, "")));
  const body = rows.map((row) =>
    element("tr", "", ...row.map((cell, at) => element("td", classes[at], cell))),
  );
  const whole = element(
    "table",
    "",
    element("thead", "", element("tr", "", ...head)),
    element("tbody", "", ...body),
  );
  return element("div", "scrolls", whole);
}

/** @param {string} text */
export function name(text) {
  const made = element("span", "name", text);
  made.title = text;
  return made;
}

/** @param {{share: number, color: string, title?: string}[]} parts */
export function bar(parts) {
  const pieces = parts.map(({ share, color, title = "" }) => {
    const piece = element("i");
    Object.assign(piece.style, { width: `${100 * share}%`, background: color });
    piece.title = title;
    return piece;
  });
  return element("div", "bar", ...pieces);
}

/** @param {{label: string, color: string}[]} entries */
export function key(entries) {
  const items = entries.map(({ label, color }) => {
    const swatch = element("i");
    swatch.style.background = color;
    return element("span", "", swatch, label);
  });
  return element("p", "key", ...items);
}

export const footer = () =>
  element(
    "footer",
    "",
    "These figures come from a model of the system, and no production system has been compared with it. " +
      "ampflow is not affiliated with or endorsed by Teradata.",
  );
