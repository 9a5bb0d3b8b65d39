/** Markup in which whatever is interpolated stays text. */
import { printable } from '../../spec/text';

export class Markup {
  constructor(readonly source: string) {}
}

/** `undefined` and `false` leave nothing, for parts that are optional. */
export type Child = Markup | string | number | undefined | false | readonly Child[];

function render(child: Child): string {
  if (child instanceof Markup) return child.source;
  if (child === undefined || child === false) return '';
  if (typeof child === 'object') return child.map(render).join('');
  const text = printable(String(child).replaceAll('\r\n', '\n'));
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function markup(literals: TemplateStringsArray, ...children: Child[]): Markup {
  return new Markup(literals.map((literal, index) => literal + render(children[index])).join(''));
}

/** JSON that cannot end the script element that holds it. */
export function inlineJson(data: unknown): string {
  return JSON.stringify(data).replaceAll('<', '\\u003c');
}

/** A message whose `backticks` become code, except in the "quoted names" of a job. */
export function prose(message: string): Markup[] {
  return message
    .split(/("(?:[^"\\]|\\.)*"|`[^`]+`)/)
    .map((part) => (/^`.+`$/.test(part) ? markup`<code>${part.slice(1, -1)}</code>` : markup`${part}`));
}

/** Names and values. A row with no value is left out. */
export function facts(rows: readonly (readonly [string, Child])[]): Markup {
  const shown = rows.filter(([, value]) => value !== undefined && value !== false && value !== '');
  return markup`<dl>${shown.map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}
