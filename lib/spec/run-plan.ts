/** How much work a job will be, and what that will cost. Estimates: Google filters prompts as it trains. */
import type { TuningJobRequest, WireHyperparameters } from './api';
import type { Budget } from './checks';
import type { DatasetSummary } from './dataset';
import { HYPERPARAMETER_DEFAULTS, HYPERPARAMETER_LIMITS, MODELS, REWARD_LIMITS } from './limits';
import { kindOf, rewardsOf, type RewardKind } from './rewards';
import { known, withExpressions, type Unresolved } from './unknown';

/** Ours, for a budget that gives none. */
export const ASSUMED_OUTPUT_TOKENS = 2000;

export interface RunPlanInput {
  readonly request: Unresolved<TuningJobRequest>;
  readonly training?: Pick<DatasetSummary, 'examples' | 'inputTokens'>;
  readonly validation?: DatasetSummary;
  readonly budget?: Unresolved<Budget>;
}

export interface RewardCalls {
  readonly name: string;
  readonly kind: RewardKind;
  readonly calls?: number;
  /** Responses that the judge model writes. Only for an autorater. */
  readonly judgeSamples?: number;
}

export interface CostEstimate {
  readonly usd?: number;
  readonly tokens?: number;
  readonly inputTokensPerSample?: number;
  readonly outputTokensPerSample?: number;
  readonly usdPerMillionTokens?: number;
}

/** A figure is absent when it rests on a token, on a dataset that has not been read, or on a missing price. */
export interface RunPlan {
  readonly epochs?: number;
  /** What the hyperparameters ask for, before Google's cap. */
  readonly requestedSteps?: number;
  readonly steps?: number;
  readonly samplesPerStep?: number;
  readonly trainingSamples?: number;
  readonly evaluations?: number;
  readonly evaluationSamples?: number;
  readonly checkpoints?: number;
  readonly rewards: RewardCalls[];
  readonly cost: CostEstimate;
}

/** What is not known is NaN, so that it spreads to every figure that rests on it. */
function figure(value: unknown, fallback = NaN): number {
  if (value === undefined || value === null) return fallback;
  const number = typeof value === 'number' || typeof value === 'string' ? Number(value) : NaN;
  return number > 0 ? number : NaN;
}

function stated(value: number): number | undefined {
  return Number.isFinite(value) ? value : undefined;
}

/** The prompts that the run is asked to go through, repeats included. */
function promptsRequested(set: Unresolved<WireHyperparameters>, batchSize: number, prompts: number): number {
  const { defaultSteps, defaultMaxEpochs } = HYPERPARAMETER_LIMITS;
  if (set.stepCount != null) return figure(set.stepCount) * batchSize;
  if (set.epochCount != null) return figure(set.epochCount) * prompts;
  return Math.min(defaultSteps * batchSize, defaultMaxEpochs * prompts);
}

function estimateCost({ request, training, budget }: RunPlanInput, samples: number): CostEstimate {
  const most = figure(
    request.reinforcementTuningSpec.hyperParameters?.maxOutputTokens,
    HYPERPARAMETER_DEFAULTS.maxOutputTokens,
  );
  const input = training?.inputTokens.mean ?? NaN;
  const output = figure(budget?.outputTokensPerSample, Math.min(ASSUMED_OUTPUT_TOKENS, most));
  const listPrice = MODELS[known(request.baseModel) ?? '']?.usdPerMillionTokens;
  const price = figure(budget?.usdPerMillionTokens, listPrice);
  const tokens = samples * (input + output);
  return {
    usd: stated(Math.round((tokens * price) / 1e4) / 100),
    tokens: stated(Math.round(tokens)),
    inputTokensPerSample: stated(input),
    outputTokensPerSample: stated(output),
    usdPerMillionTokens: stated(price),
  };
}

export function planRun(input: RunPlanInput): RunPlan {
  const spec = input.request.reinforcementTuningSpec;
  const set = spec.hyperParameters ?? {};
  const prompts = figure(input.training?.examples);
  const batchSize = figure(set.batchSize, HYPERPARAMETER_DEFAULTS.batchSize);
  const samplesPerStep = batchSize * figure(set.samplesPerPrompt, HYPERPARAMETER_DEFAULTS.samplesPerPrompt);

  const requested = promptsRequested(set, batchSize, prompts);
  const requestedSteps = figure(set.stepCount, Math.ceil(requested / batchSize));
  const steps = Math.min(requestedSteps, HYPERPARAMETER_LIMITS.maxSteps);
  const epochs = Math.min(requested, steps * batchSize) / prompts;
  const timesAt = (interval: unknown): number =>
    Math.min(steps, Math.ceil(interval == null ? epochs : steps / figure(interval)));

  const evaluates = spec.validationDatasetUri != null;
  const evaluations = evaluates ? timesAt(set.evaluateInterval) : 0;
  const evaluationSamples = evaluates ? evaluations * figure(input.validation?.examples) : 0;
  const trainingSamples = steps * samplesPerStep;
  const calls = trainingSamples + evaluationSamples;

  return {
    epochs: stated(epochs),
    requestedSteps: stated(requestedSteps),
    steps: stated(steps),
    samplesPerStep: stated(samplesPerStep),
    trainingSamples: stated(trainingSamples),
    evaluations: stated(evaluations),
    evaluationSamples: stated(evaluationSamples),
    checkpoints: stated(timesAt(set.checkpointInterval)),
    rewards: rewardsOf(spec).map(({ rewardConfig }) => {
      const judge = rewardConfig.autoraterScorer;
      const perCall = figure(judge?.autoraterConfig?.samplingCount, REWARD_LIMITS.defaultSamplingCount);
      return {
        name: String(withExpressions(rewardConfig.rewardName)),
        kind: kindOf(rewardConfig),
        calls: stated(calls),
        ...(judge && { judgeSamples: stated(calls * perCall) }),
      };
    }),
    cost: estimateCost(input, trainingSamples),
  };
}

/** `$1,234.50`. */
export function dollars(usd: number): string {
  return `$${usd.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`;
}

/** The sum behind an estimate, in words. Undefined when there is no estimate. */
export function explainCost({ cost, trainingSamples }: RunPlan): string | undefined {
  if (cost.usd === undefined) return undefined;
  const [samples, input, output] = [
    trainingSamples,
    cost.inputTokensPerSample,
    cost.outputTokensPerSample,
  ].map((value) => value!.toLocaleString('en-US', { maximumFractionDigits: 1 }));
  return `${samples} samples x (${input} input + ${output} output tokens) at $${cost.usdPerMillionTokens} per million`;
}
