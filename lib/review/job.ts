/** One job of a manifest, as a reviewer wants it. */
import type { RewardTest } from '../spec/checks';
import { HYPERPARAMETER_DEFAULTS, HYPERPARAMETER_LIMITS } from '../spec/limits';
import type { ManifestDataset, ManifestJob } from '../spec/manifest';
import { metricsOf } from '../spec/metrics';
import { ASSUMED_OUTPUT_TOKENS, dollars, planRun, type RunPlan } from '../spec/run-plan';
import { count, quote } from '../spec/text';
import { isUnknown, withExpressions, type Unresolved } from '../spec/unknown';
import { isLookedUp } from './lookup';
import type { DatasetReview, HyperparameterReview, JobReview, Setting } from './model';
import { reviewRewards } from './rewards';
import { otherSettings, settingsOf, show } from './settings';

export function reviewJob(job: ManifestJob): JobReview {
  const { path, configHash, trainingHash, request, training, validation, budget, findings } = job;
  const plan = planRun({ request, training: training.summary, validation: validation?.summary, budget });
  const evaluates = request.reinforcementTuningSpec.validationDatasetUri != null;
  return {
    path,
    configHash,
    trainingHash,
    request: withExpressions(request),
    settings: jobSettings(job),
    training: reviewDataset(training),
    ...(validation && { validation: reviewDataset(validation) }),
    hyperparameters: reviewHyperparameters(job, plan),
    rewards: reviewRewards(job),
    rewardTests: job.rewardTests.map(describeTest),
    plan,
    assumptions: assumptionsOf(job, plan),
    metrics: metricsOf(request.reinforcementTuningSpec)
      .filter(({ split }) => evaluates || split !== 'eval')
      .map(({ name, meaning, reward }) => ({ name, meaning, reward })),
    findings,
  };
}

function reviewDataset({ uri, summary }: ManifestDataset): DatasetReview {
  return { uri: show(uri), ...summary };
}

function jobSettings(job: ManifestJob): Setting[] {
  const {
    baseModel,
    preTunedModel,
    tunedModelDisplayName,
    description,
    serviceAccount,
    encryptionSpec,
    labels = {},
    reinforcementTuningSpec,
    ...others
  } = job.request;
  const {
    trainingDatasetUri,
    validationDatasetUri,
    hyperParameters,
    singleRewardConfig,
    compositeRewardConfig,
    ...otherSpec
  } = reinforcementTuningSpec;
  const maxUsd = job.budget?.maxUsd;
  return [
    ...settingsOf({
      model: baseModel ?? (job.continues ? `the model of ${job.continues}` : preTunedModel?.tunedModelName),
      checkpoint: preTunedModel?.checkpointId,
      project: isLookedUp(job.project) ? "the provider's, such as GOOGLE_PROJECT" : job.project,
      location: job.location,
      displayName: tunedModelDisplayName,
      description,
      serviceAccount,
      kmsKeyName: encryptionSpec?.kmsKeyName,
      jobKey: job.jobKey,
      replacePolicy: job.replacePolicy,
      attempt: job.attempt > 1 ? job.attempt : undefined,
      startAfter: job.startAfter,
      waitForCompletion: job.waitForCompletion || undefined,
      budget: typeof maxUsd === 'number' ? dollars(maxUsd) : maxUsd,
    }),
    ...otherSettings(labels, 'labels'),
    ...otherSettings(others),
    ...otherSettings(otherSpec, 'reinforcementTuningSpec'),
  ];
}

function reviewHyperparameters({ request }: ManifestJob, { epochs }: RunPlan): HyperparameterReview[] {
  const given = request.reinforcementTuningSpec.hyperParameters ?? {};
  if (isUnknown(given)) return [{ name: 'all', value: show(given), isDefault: false }];
  const set = new Map(settingsOf(given).map(({ name, value }) => [name, value]));
  const { defaultSteps, defaultMaxEpochs } = HYPERPARAMETER_LIMITS;
  const epochCount = epochs
    ? Number(epochs.toFixed(2))
    : `enough for ${defaultSteps} steps, at most ${defaultMaxEpochs}`;
  const defaults: Record<string, string | number | undefined> = {
    ...(set.has('stepCount') ? { stepCount: undefined } : { epochCount }),
    ...HYPERPARAMETER_DEFAULTS,
    evaluateInterval: 'once an epoch',
    checkpointInterval: 'once an epoch',
  };
  return [...new Set([...Object.keys(defaults), ...set.keys()])].map((name) => ({
    name,
    value: (set.get(name) ?? String(defaults[name])).replace(/^ADAPTER_SIZE_/, ''),
    isDefault: !set.has(name),
  }));
}

function describeTest({ example, response, atLeast, atMost }: Unresolved<RewardTest>): string {
  const bounds = settingsOf({ 'at least': atLeast, 'at most': atMost }).map(
    ({ name, value }) => `${name} ${value}`,
  );
  return `example ${show(example)}: ${quote(show(response), 200)} earns ${bounds.join(' and ') || 'anything'}`;
}

function assumptionsOf(job: ManifestJob, plan: RunPlan): string[] {
  const { cost, rewards, evaluations } = plan;
  const assumptions = [
    'Steps are prompts / batchSize. Google filters out prompts that teach nothing, so they vary.',
  ];
  if (evaluations !== 0) assumptions.push('An evaluation samples each validation prompt once.');
  if (!job.training.summary) {
    assumptions.push(
      'The training data is read at launch, so figures that rest on its size are not known yet.',
    );
  }
  if (cost.usdPerMillionTokens === undefined && job.budget?.usdPerMillionTokens === undefined) {
    assumptions.push('No price is known for this model. Set budget.usdPerMillionTokens for a cost.');
  }
  if (cost.usd === undefined) return assumptions;

  if (job.budget?.outputTokensPerSample === undefined) {
    const most =
      cost.outputTokensPerSample! < ASSUMED_OUTPUT_TOKENS ? ', all that maxOutputTokens allows' : '';
    assumptions.push(
      `A response is taken to be ${count(cost.outputTokensPerSample!, 'token')} with its thinking${most}. Set budget.outputTokensPerSample to a measured length.`,
    );
  }
  const unpriced = [
    'evaluation',
    ...(rewards.some(({ kind }) => kind === 'autorater') ? ['the judge'] : []),
    ...(rewards.some(({ kind }) => kind === 'cloudRun') ? ['Cloud Run'] : []),
    'storage',
  ];
  const price =
    job.budget?.usdPerMillionTokens === undefined ? 'a list price that may have changed' : 'your price';
  assumptions.push(
    `Every sample's input and output are billed once, at ${price}. Google does not document how it counts them. Not included: ${unpriced.join(', ')}.`,
  );
  return assumptions;
}
