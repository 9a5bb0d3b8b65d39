import type { Finding } from '../spec/finding';
import {
  ADAPTER_SIZES,
  HYPERPARAMETER_DEFAULTS as DEFAULTS,
  HYPERPARAMETER_LIMITS as LIMITS,
  THINKING_LEVELS,
} from '../spec/limits';
import { planRun } from '../spec/run-plan';
import { count, grouped } from '../spec/text';
import { known } from '../spec/unknown';
import { finding } from './catalogue';
import type { JobFacts } from './facts';
import { listed } from './wording';

export function* checkHyperparameters(facts: JobFacts): Iterable<Finding> {
  yield* checkRanges(facts);
  yield* checkBatch(facts);
  yield* checkSchedule(facts);
  yield* checkAlignment(facts);
}

function* checkRanges({ request }: JobFacts): Iterable<Finding> {
  const set = request.reinforcementTuningSpec.hyperParameters ?? {};
  const { minLearningRateMultiplier: min, maxLearningRateMultiplier: max } = LIMITS;
  const rate = known(set.learningRateMultiplier);
  if (rate !== undefined && (rate < min || rate > max)) {
    yield finding(
      'hyperparameters/learning-rate',
      `learningRateMultiplier ${rate} is outside ${min} to ${max}. It scales Google's own rate: use a value in that range, or leave it out for ${DEFAULTS.learningRateMultiplier}.`,
    );
  }
  const tokens = known(set.maxOutputTokens);
  if (tokens !== undefined && tokens > LIMITS.maxOutputTokens) {
    yield finding(
      'hyperparameters/max-output-tokens',
      `maxOutputTokens ${grouped(tokens)} is above the limit, thinking included. Use at most ${grouped(LIMITS.maxOutputTokens)}.`,
    );
  }
  const level = THINKING_LEVELS.undocumented.find((name) => name === set.thinkingLevel);
  if (level) {
    const allowed = THINKING_LEVELS.documented.map((name) => `ThinkingLevel.${name}`);
    yield finding(
      'hyperparameters/thinking-level',
      `ThinkingLevel.${level} is in the API, but Google's guide does not allow it for tuning. Use ${listed(allowed, 'or')}.`,
    );
  }
  if (set.adapterSize === ADAPTER_SIZES.at(-1)) {
    yield finding(
      'hyperparameters/adapter-size',
      'AdapterSize.THIRTY_TWO has been refused for some models in supervised tuning. If Google refuses it, use AdapterSize.SIXTEEN.',
    );
  }
}

/** The value nearest to `value` that makes a valid batch with `other`; the larger of two equally near. */
function nearestValid(value: number, other: number, least: number, most: number): number | undefined {
  let best: number | undefined;
  for (let candidate = least; candidate <= most; candidate++) {
    if ((candidate * other) % LIMITS.batchMultiple !== 0) continue;
    if (best === undefined || Math.abs(candidate - value) <= Math.abs(best - value)) best = candidate;
  }
  return best;
}

function* checkBatch({ request, training, validation }: JobFacts): Iterable<Finding> {
  const set = request.reinforcementTuningSpec.hyperParameters ?? {};
  const batchSize = known(set.batchSize ?? DEFAULTS.batchSize);
  const samples = known(set.samplesPerPrompt ?? DEFAULTS.samplesPerPrompt);
  if (samples === 1) {
    yield finding(
      'hyperparameters/single-sample',
      'samplesPerPrompt is 1, and the model learns from how rewards differ among the responses to one prompt. Use 2 or more.',
    );
  }
  if (batchSize !== undefined && training && batchSize > training.examples) {
    yield finding(
      'hyperparameters/batch-above-dataset',
      `batchSize ${grouped(batchSize)}${set.batchSize ? '' : ' (the default)'} is more than the ${count(training.examples, 'training example')}, so no step has a full batch of distinct prompts. Add examples, or lower batchSize.`,
    );
  }
  if (batchSize === undefined || samples === undefined) return;

  const modalities = [training, validation].flatMap((dataset) => dataset?.modalities ?? []);
  const media = [...new Set(modalities)].filter((modality) => modality !== 'text');
  const limit = media.length > 0 ? LIMITS.maxMediaBatch : LIMITS.maxTextBatch;
  const product = batchSize * samples;
  const sum = `batchSize ${batchSize} x samplesPerPrompt ${samples} is ${grouped(product)}`;
  const ways = Object.entries({
    batchSize: nearestValid(batchSize, samples, 1, Math.min(limit / samples, training?.examples ?? Infinity)),
    samplesPerPrompt: nearestValid(samples, batchSize, 2, limit / batchSize),
  }).flatMap(([name, value]) => (value === undefined ? [] : [`${name} ${value}`]));
  const way = ways.length > 0 ? `Use ${ways.join(', or ')}.` : 'Lower both.';

  if (product % LIMITS.batchMultiple !== 0) {
    const message = `${sum}, which is not a multiple of ${LIMITS.batchMultiple}. ${way}`;
    yield finding('hyperparameters/batch-product', message);
  }
  if (product > limit) {
    const data = media.length > 0 ? `data with ${listed(media, 'and')}` : 'text';
    yield finding(
      'hyperparameters/batch-limit',
      `${sum}, above the ${grouped(limit)} allowed for ${data}. ${way}`,
    );
  }
}

function* checkSchedule(facts: JobFacts): Iterable<Finding> {
  const set = facts.request.reinforcementTuningSpec.hyperParameters ?? {};
  const [epochCount, stepCount] = [known(set.epochCount), known(set.stepCount)];
  const { requestedSteps, steps, epochs } = planRun(facts);
  if (epochCount !== undefined && stepCount !== undefined) {
    yield finding(
      'hyperparameters/epochs-and-steps',
      `epochCount ${epochCount} and stepCount ${stepCount} exclude each other. Keep one.`,
    );
  }
  if (stepCount !== undefined && Number(stepCount) > LIMITS.maxSteps) {
    yield finding(
      'hyperparameters/step-count',
      `stepCount ${stepCount} is above the limit. Use at most ${LIMITS.maxSteps}, and continue from the tuned model in a second job.`,
    );
  } else if (requestedSteps !== undefined && requestedSteps > LIMITS.maxSteps) {
    yield finding(
      'hyperparameters/step-cap',
      `epochCount ${epochCount} makes about ${grouped(requestedSteps)} steps, and Google stops at ${LIMITS.maxSteps}, after about ${epochs?.toFixed(1)} epochs. Lower epochCount, or raise batchSize.`,
    );
  }

  const intervals = {
    evaluateInterval: known(set.evaluateInterval),
    checkpointInterval: known(set.checkpointInterval),
  };
  for (const [name, interval] of Object.entries(intervals)) {
    if (interval === undefined || steps === undefined || interval <= steps) continue;
    yield finding(
      'hyperparameters/interval-past-end',
      `${name} ${interval} is more than the run's estimated ${count(steps, 'step')}, so it never comes round. Lower it, or leave it out for once an epoch.`,
    );
  }
}

/** Only a checkpoint that falls on an evaluation can be ranked. An interval that is not set is an epoch. */
function* checkAlignment({ request, training }: JobFacts): Iterable<Finding> {
  const { hyperParameters: set = {}, validationDatasetUri } = request.reinforcementTuningSpec;
  const batchSize = known(set.batchSize ?? DEFAULTS.batchSize);
  const epoch = training && batchSize && Math.ceil(training.examples / batchSize);
  const evaluate = known(set.evaluateInterval ?? epoch);
  const checkpoint = known(set.checkpointInterval ?? epoch);
  if (validationDatasetUri === undefined || !evaluate || !checkpoint || checkpoint % evaluate === 0) return;
  const about = (given: unknown): string => (given === undefined ? ' (the default: about an epoch)' : '');
  const way =
    set.evaluateInterval === undefined
      ? `Set evaluateInterval ${checkpoint}`
      : `Use checkpointInterval ${Math.ceil(checkpoint / evaluate) * evaluate}`;
  yield finding(
    'hyperparameters/checkpoint-interval',
    `checkpointInterval ${checkpoint}${about(set.checkpointInterval)} is not a multiple of evaluateInterval ${evaluate}${about(set.evaluateInterval)}, so some checkpoints get no evaluation. ${way}.`,
  );
}
