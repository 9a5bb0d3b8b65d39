/** A job's rewards taken together: their number, names and weights. */
import type { Finding } from '../spec/finding';
import { REWARD_LIMITS } from '../spec/limits';
import { rewardsOf } from '../spec/rewards';
import { count } from '../spec/text';
import { known } from '../spec/unknown';
import { finding } from './catalogue';
import type { JobFacts } from './facts';
import { checkScorer } from './scorers';
import { rewardLabel } from './wording';

export function* checkRewards(facts: JobFacts): Iterable<Finding> {
  const spec = facts.request.reinforcementTuningSpec;
  const rewards = rewardsOf(spec);
  const { perComposite } = REWARD_LIMITS;
  if (spec.compositeRewardConfig && (rewards.length === 0 || rewards.length > perComposite)) {
    yield finding(
      'reward/count',
      `The composite has ${count(rewards.length, 'reward')}. Give it 1 to ${perComposite}, which is what Google's console allows.`,
    );
  }
  const allZero = rewards.length > 0 && rewards.every(({ weight }) => weight === 0);
  if (allZero) {
    yield finding(
      'reward/weight',
      'Every weight is 0, and the composite divides by their sum. Make one positive.',
    );
  }

  const uses = new Map<string, number>();
  for (const { rewardConfig, weight } of rewards) {
    const label = rewardLabel(rewardConfig.rewardName);
    const name = known(rewardConfig.rewardName);
    if (name !== undefined) uses.set(name, (uses.get(name) ?? 0) + 1);
    if (name !== undefined && /^$|^\s|\s$|[/\p{Cc}]/u.test(name)) {
      yield finding(
        'reward/name',
        `${label} needs another name, since its metrics are called NAME/train_mean_reward. Give one with no slash, control character or outer space.`,
      );
    }
    if (typeof weight === 'number' && weight < 0) {
      yield finding(
        'reward/weight',
        `${label} has weight ${weight}. Use a positive weight, and let the reward itself go below 0 to penalise.`,
      );
    } else if (weight === 0 && !allZero) {
      yield finding(
        'reward/zero-weight',
        `${label} has weight 0, so it is computed for every sample and teaches nothing. Raise the weight or remove it, unless you only want its metrics.`,
      );
    }
    yield* checkScorer(label, rewardConfig, facts);
  }
  for (const [name, times] of uses) {
    if (times === 1) continue;
    yield finding(
      'reward/duplicate-name',
      `${rewardLabel(name)} appears ${times} times. Give each reward its own name.`,
    );
  }
}
