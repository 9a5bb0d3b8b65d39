/** Regexes, read by the engine whose syntax Google uses. */
import { messageOf } from '../spec/errors';
import type { Finding } from '../spec/finding';
import { oneLine, quote } from '../spec/text';
import { finding } from './catalogue';
import { loadRe2 } from './lazy';

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /\(\?<?[=!]/,
    'RE2 has no lookahead or lookbehind: match the surroundings too, and capture the part you need.',
  ],
  [/\\[1-9]|\\k<|\(\?P=/, 'RE2 has no backreferences: compare the parts in a codeExecution reward.'],
  [/\\Z/, 'Write \\z for the end of the text.'],
  [/\\u/, 'Write a code point as \\x{20AC}.'],
];

export interface Pattern {
  readonly groups: number;
  /** It is found in every text. */
  readonly alwaysMatches: boolean;
}

/** Yields a finding for a pattern that RE2 refuses, and returns what is known of one that it accepts. */
export function* checkRegex(
  subject: string,
  written: string,
  filled = written,
): Generator<Finding, Pattern | undefined> {
  if (written.includes('\b')) {
    yield finding(
      'reward/regex-backspace',
      `${subject} ${quote(written)}, which holds a backspace character. For a word boundary, write '\\\\b' in a JavaScript string, or use String.raw.`,
    );
  }
  const { RE2JS } = loadRe2();
  try {
    const regex = RE2JS.compile(filled);
    const hasAssertion = /(?<!\[)\^|\$|\\[AbBz]/.test(filled);
    return { groups: regex.groupCount(), alwaysMatches: !hasAssertion && regex.matcher('').find() };
  } catch (error) {
    const cause = oneLine(messageOf(error).replace('error parsing regexp: ', ''), 120);
    const advice = ADVICE.find(([sign]) => sign.test(written))?.[1];
    yield finding(
      'reward/regex',
      `${subject} ${quote(written)}, which is not an RE2 regex: ${cause}. ${advice ?? 'Put \\ before a character that is meant literally.'}`,
    );
    return undefined;
  }
}

export function* checkExtraction(subject: string, pattern: string | undefined): Iterable<Finding> {
  if (!pattern) {
    yield finding(
      'reward/regex',
      `${subject} an empty regex. Give a pattern, or use ResponseParser.identity().`,
    );
    return;
  }
  const groups = (yield* checkRegex(subject, pattern))?.groups ?? 0;
  if (groups <= 1) return;
  yield finding(
    'reward/regex-groups',
    `${subject} ${quote(pattern)}, which has ${groups} capture groups, and an extraction allows one. Write the others as (?:…).`,
  );
}
