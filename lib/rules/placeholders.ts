/** The `{{…}}` in match expressions and judge prompts, and the references that they read. */
import type { DatasetReport } from '../spec/dataset';
import type { Finding } from '../spec/finding';
import { REFERENCE_PLACEHOLDER } from '../spec/rewards';
import { count, grouped, oneLine, quote } from '../spec/text';
import { finding } from './catalogue';
import type { JobFacts } from './facts';
import { closest, linesOf, listed } from './wording';

export const JUDGE_PLACEHOLDERS = ['prompt', 'response', 'system_instruction'];

/** What was meant as a placeholder. JSON in double braces was not. */
const ATTEMPT = /\{\{\s*\p{L}[\p{L}\p{N}_.-]*(?:\[[^\]{}]*\])?\s*\}\}|\{\{?\s*references\.[^{}]*\}\}?/gu;

export function referenceKeys(template: string): string[] {
  return [...new Set(Array.from(template.matchAll(REFERENCE_PLACEHOLDER), (match) => match[1]!))];
}

/** The template with a plain letter for each reference, so that the rest can be read as a regex. */
export function withoutReferences(template: string, filler = 'x'): string {
  return template.replace(REFERENCE_PLACEHOLDER, filler);
}

/** `names` are the placeholders that Google replaces here, beside references. */
export function* checkPlaceholders(
  reward: string,
  part: string,
  template: string,
  names: string[],
): Iterable<Finding> {
  const valid = names.map((name) => `{{${name}}}`);
  for (const attempt of new Set(withoutReferences(template, '\0').match(ATTEMPT))) {
    if (valid.includes(attempt)) continue;
    const inner = attempt.replace(/^\{+\s*|\s*\}+$/g, '');
    const key = /^references?\.(.+)/i.exec(inner)?.[1];
    const meant = key === undefined ? closest(inner, names) : `references.${key}`;
    const way = meant
      ? `Write {{${oneLine(meant)}}}`
      : `Use ${listed([...valid, '{{references.KEY}}'], 'or')}`;
    yield finding(
      'reward/placeholder',
      `${reward} has ${oneLine(attempt, 80)} in its ${part}, which Google does not replace. ${way}.`,
    );
  }
}

function datasetsOf({ training, validation }: JobFacts): DatasetReport[] {
  // One file in both splits has its faults once.
  const same = training?.source === validation?.source && training?.sha256 === validation?.sha256;
  return [training, same ? undefined : validation].filter((dataset) => dataset !== undefined);
}

export function* checkReferences(reward: string, keys: string[], facts: JobFacts): Iterable<Finding> {
  for (const { source, examples, references } of datasetsOf(facts)) {
    for (const key of keys) {
      const missing = references.find((summary) => summary.key === key)?.missing;
      if (missing?.count === 0) continue;
      const others = references.map((summary) => summary.key).filter((other) => other !== key);
      const meant = closest(key, others);
      const had = meant ? [meant] : missing ? [] : others.slice(0, 5);
      const hint =
        had.length > 0
          ? ` They have ${listed(
              had.map((other) => quote(other)),
              'and',
            )}.`
          : '';
      const lack = missing
        ? `${grouped(missing.count)} of ${count(examples, 'example')} ${missing.count === 1 ? 'lacks' : 'lack'}: ${linesOf(source, missing)}`
        : `no example of ${oneLine(source)} has`;
      yield finding(
        'reward/missing-reference',
        `${reward} reads {{references.${oneLine(key, 80)}}}, which ${lack}.${hint} Give every example that key, or change the reward.`,
        missing?.lines[0],
      );
    }
  }
}

export function* checkRegexReferences(reward: string, keys: string[], facts: JobFacts): Iterable<Finding> {
  for (const { source, examples, references } of datasetsOf(facts)) {
    for (const { key, regexSyntax } of references) {
      if (!keys.includes(key) || regexSyntax.count === 0) continue;
      yield finding(
        'reward/regex-reference',
        `${reward} puts {{references.${oneLine(key, 80)}}} into a regex, and in ${grouped(regexSyntax.count)} of ${count(examples, 'example')} it holds characters such as . + ( that Google may read as regex syntax: ${linesOf(source, regexSyntax)}. Extract the answer with a parser and use Match.exact, or escape the values.`,
        regexSyntax.lines[0],
      );
    }
  }
}

export function* checkEmptyReferences(reward: string, keys: string[], facts: JobFacts): Iterable<Finding> {
  for (const { source, examples, references } of datasetsOf(facts)) {
    for (const { key, empty } of references) {
      if (!keys.includes(key) || empty.count === 0) continue;
      yield finding(
        'reward/empty-reference',
        `${reward} matches {{references.${oneLine(key, 80)}}}, which is empty in ${grouped(empty.count)} of ${count(examples, 'example')}, so a response with no answer can earn it: ${linesOf(source, empty)}. Fill it in, or remove those examples.`,
        empty.lines[0],
      );
    }
  }
}
