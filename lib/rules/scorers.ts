/** One reward by itself: its parser and its scorer. */
import type {
  AutoraterScorerConfig,
  MatchRewards,
  ParseConfig,
  SingleRewardConfig,
  StringMatchScorer,
} from '../spec/api';
import type { Finding } from '../spec/finding';
import { JOB_LIMITS, REWARD_LIMITS } from '../spec/limits';
import { quote } from '../spec/text';
import { isUnknown, known, type Unresolved } from '../spec/unknown';
import { finding } from './catalogue';
import type { JobFacts } from './facts';
import { loadPython } from './lazy';
import {
  checkEmptyReferences,
  checkPlaceholders,
  checkReferences,
  checkRegexReferences,
  JUDGE_PLACEHOLDERS,
  referenceKeys,
  withoutReferences,
} from './placeholders';
import { checkExtraction, checkRegex } from './regex';

const JUDGE_MODEL =
  /^projects\/[\w.:-]+\/locations\/[a-z0-9-]+\/(publishers\/[\w-]+\/models\/[\w.@-]+|endpoints\/[\w-]+)$/;
/** Plain HTTP is for a stand-in on this machine. */
const SERVICE_URL = /^(https:\/\/[^\s/]|http:\/\/(127\.0\.0\.1|localhost)(?=[:/]|$))\S*$/;

/** The text, unless it is unknown or too long for any request, which is reported without reading it. */
function readable(text: Unresolved<string> | undefined): string | undefined {
  return typeof text === 'string' && text.length <= JOB_LIMITS.requestBytes ? text : undefined;
}

export function* checkScorer(
  label: string,
  reward: Unresolved<SingleRewardConfig>,
  facts: JobFacts,
): Iterable<Finding> {
  yield* checkParser(`${label} parses the response with`, reward.parseResponseConfig);
  if (reward.stringMatchRewardScorer) {
    const extracts = (reward.parseResponseConfig?.parseType ?? 'IDENTITY') !== 'IDENTITY';
    yield* checkMatch(label, reward.stringMatchRewardScorer, extracts, facts);
  }
  if (reward.autoraterScorer) yield* checkJudge(label, reward.autoraterScorer, facts);

  const code = readable(reward.codeExecutionRewardScorer?.pythonCodeSnippet);
  if (code !== undefined) yield* loadPython().checkPython(label, code);

  const url = known(reward.cloudRunRewardScorer?.cloudRunUri);
  if (url !== undefined && !(SERVICE_URL.test(url) && URL.canParse(url))) {
    yield finding(
      'reward/service-url',
      `${label} calls ${quote(url, 200)}, which is not an HTTPS URL. Give the service's https://….run.app address.`,
    );
  }
}

function* checkParser(subject: string, parser: Unresolved<ParseConfig> | undefined): Iterable<Finding> {
  if (parser?.parseType !== 'REGEX_EXTRACT') return;
  const pattern = readable(parser.regexExtractExpression ?? '');
  if (pattern === undefined) return;
  yield* checkExtraction(subject, pattern);
  if (referenceKeys(pattern).length > 0) {
    yield finding(
      'reward/placeholder',
      `${subject} ${quote(pattern)}, and Google replaces no reference in a parser. Move the reference to the match.`,
    );
  }
}

function* checkOutcomes(label: string, outcomes: Unresolved<MatchRewards>): Iterable<Finding> {
  const { min, max } = REWARD_LIMITS;
  const [correct, wrong] = [known(outcomes.correctAnswerReward), known(outcomes.wrongAnswerReward)];
  for (const [name, value] of Object.entries({ correctAnswerReward: correct, wrongAnswerReward: wrong })) {
    if (value === undefined || (value >= min && value <= max)) continue;
    yield finding(
      'reward/range',
      `${label} has ${name} ${value}, which Google clips to [${min}, ${max}]. Use a value in that range, and a weight to make the reward count more.`,
    );
  }
  if (correct !== undefined && wrong !== undefined && correct <= wrong) {
    const effect = correct === wrong ? 'it teaches nothing' : 'it teaches the model not to match';
    yield finding(
      'reward/order',
      `${label} has correctAnswerReward ${correct}, which is not above wrongAnswerReward ${wrong}, so ${effect}. Make the first the larger.`,
    );
  }
}

function* checkMatch(
  label: string,
  scorer: Unresolved<StringMatchScorer>,
  extracts: boolean,
  facts: JobFacts,
): Iterable<Finding> {
  yield* checkOutcomes(label, scorer);
  const json = scorer.jsonMatchExpression;
  const keyName = known(json?.keyName);
  if (keyName !== undefined && /^$|[.[]|\{\{/.test(keyName)) {
    yield finding(
      'reward/json-key',
      `${label} has keyName ${quote(keyName)}, which Google takes literally as one top-level key. Name such a key, or read nested values in a codeExecution reward.`,
    );
  }

  const match = json?.valueStringMatchExpression ?? scorer.stringMatchExpression;
  const expression = readable(match?.expression);
  if (!match || expression === undefined) return;
  const keys = referenceKeys(expression);
  const misspelt = [...checkPlaceholders(label, 'match', expression, [])];
  yield* misspelt;
  yield* checkReferences(label, keys, facts);
  yield* checkEmptyReferences(label, keys, facts);

  let alwaysMatches = match.matchOperation === 'PARTIAL_MATCH' && expression === '';
  if (match.matchOperation === 'REGEX_CONTAINS' && misspelt.length === 0) {
    const pattern = yield* checkRegex(`${label} matches`, expression, withoutReferences(expression));
    alwaysMatches = keys.length === 0 && (pattern?.alwaysMatches ?? false);
    yield* checkRegexReferences(label, keys, facts);
  }
  // After a parser or a JSON key, a match that takes anything still tests that those found something.
  if (alwaysMatches && !json && !extracts) {
    yield finding(
      'reward/always-matches',
      `${label} looks for ${quote(expression)}, which every response contains, so it teaches nothing. Require at least one character.`,
    );
  }
}

function* checkJudge(
  label: string,
  judge: Unresolved<AutoraterScorerConfig>,
  facts: JobFacts,
): Iterable<Finding> {
  const { autoraterModel, samplingCount } = judge.autoraterConfig;
  if (!isUnknown(autoraterModel) && !JUDGE_MODEL.test(autoraterModel)) {
    yield finding(
      'reward/judge-model',
      `${label} is judged by ${quote(autoraterModel, 200)}, which Google cannot resolve. Give a model's id, projects/P/locations/L/publishers/google/models/M, or a tuned endpoint's name.`,
    );
  }
  const samples = known(samplingCount);
  const most = REWARD_LIMITS.maxSamplingCount;
  if (samples !== undefined && !(Number.isInteger(samples) && samples >= 1 && samples <= most)) {
    yield finding(
      'reward/sampling-count',
      `${label} has samplingCount ${samples}. Use a whole number from 1 to ${most}.`,
    );
  }

  const prompt = readable(judge.autoraterPrompt);
  if (prompt !== undefined) {
    yield* checkPlaceholders(label, 'prompt', prompt, JUDGE_PLACEHOLDERS);
    if (!prompt.includes('{{response}}')) {
      yield finding(
        'reward/judge-response',
        `${label} has no {{response}} in its prompt, so the judge never sees what it scores. Add it.`,
      );
    }
  }
  yield* checkParser(`${label} parses the verdict with`, judge.autoraterResponseParseConfig);
  const verdict = readable(judge.exactMatchScorer?.expression) ?? '';
  if (judge.exactMatchScorer) yield* checkOutcomes(label, judge.exactMatchScorer);
  yield* checkPlaceholders(label, 'expected verdict', verdict, []);
  yield* checkReferences(label, [...new Set([prompt ?? '', verdict].flatMap(referenceKeys))], facts);
}
