import type { Finding } from '../spec/finding';
import { quote } from '../spec/text';
import { finding } from './catalogue';
import { closest } from './wording';

/** Every key of a props interface. The compiler keeps such a list whole. */
export type KeysOf<Props> = Record<keyof Props, true>;

/**
 * An app that runs under `tsx` is never type-checked, and a misspelled `budget` would be dropped in silence.
 * Other unknown props are only a warning, since users pass on their own constructs' props; `closed` refuses them too.
 */
export function checkProps(subject: string, given: object, keys: object, closed = false): Finding[] {
  const known = Object.keys(keys);
  const unset = known.filter((key) => !(key in given));
  return Object.keys(given)
    .filter((key) => !known.includes(key))
    .map((key) => {
      const meant = closest(key, unset);
      const fault = `${subject} has no prop ${quote(key)}`;
      if (meant) return finding('props/misspelled', `${fault}. Write ${meant}.`);
      if (closed) return finding('props/misspelled', `${fault}. Its props are ${known.join(', ')}.`);
      return finding('props/unknown', `${fault}, so it is ignored. Remove it, or see docs/api.md.`);
    });
}
