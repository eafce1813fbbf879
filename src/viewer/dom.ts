import { spellOutControls } from "../base/controls.ts";
import { formatCount } from "../base/wording.ts";

export type Child = Node | string | false | undefined;

const PAGE_SIZE = 200;
const SHOWN_AT_FIRST = 20_000;

/** The one way in which anything enters the page: a string becomes a text node, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  return fill(node, ...children);
}

export function fill<T extends Element>(node: T, ...children: Child[]): T {
  node.replaceChildren();
  for (const child of children) if (child) node.append(typeof child === "string" ? spellOutControls(child) : child);
  return node;
}

export function withAttributes<T extends Element>(node: T, attributes: Record<string, string>): T {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, spellOutControls(value));
  return node;
}

export function button(className: string, label: Child, onClick: () => void): HTMLButtonElement {
  return Object.assign(element("button", className, label), { type: "button", onclick: onClick });
}

export function lineLink(line: number, label = `line ${line}`): HTMLAnchorElement {
  return Object.assign(element("a", "line-link", label), { href: `#L${line}` });
}

/** Buttons of which one is pressed. */
export function switcher<Name extends string>(names: readonly Name[], first: Name, onChoose: (name: Name) => void) {
  const press = (chosen: Name): void => {
    for (const [index, node] of buttons.entries()) node.ariaPressed = String(names[index] === chosen);
  };
  const buttons = names.map((name) =>
    button("", name, () => {
      press(name);
      onChoose(name);
    }),
  );
  press(first);
  return { node: element("div", "switcher", ...buttons), press };
}

/** Builds its body when it is first opened. */
export function disclosure(className: string, summary: Child[], body: () => Child[], open = false): HTMLElement {
  const details = element("details", className, element("summary", "", ...summary));
  const build = (): void => {
    if (details.open && details.childElementCount === 1) details.append(element("div", "body", ...body()));
  };
  details.open = open;
  details.ontoggle = build;
  build();
  return details;
}

/** A long list, built a page at a time as its end comes into view. */
export function paged<T>(className: string, items: T[], render: (item: T) => Node): HTMLElement {
  const list = element("div", className, ...items.slice(0, PAGE_SIZE).map(render));
  if (items.length <= PAGE_SIZE) return list;
  let shown = PAGE_SIZE;
  const more = button("more", "Show more", () => {
    more.before(...items.slice(shown, shown + PAGE_SIZE).map(render));
    shown += PAGE_SIZE;
    if (shown >= items.length) more.remove();
  });
  new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && more.click()).observe(more);
  list.append(more);
  return list;
}

/** Laying out megabytes at once would freeze the tab, so each click shows a few times as much. */
export function longText(className: string, text: string, limit = SHOWN_AT_FIRST): HTMLElement {
  const node = element("span", className, text.slice(0, limit));
  if (text.length <= limit) return node;
  const label = `${formatCount(text.length - limit)} more characters`;
  node.append(button("more", label, () => node.replaceWith(longText(className, text, limit * 4 + SHOWN_AT_FIRST))));
  return node;
}
