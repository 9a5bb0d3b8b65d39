/** From what is known of a job to its findings. Synth, the launch and `rlft` share these rules. */
import type { DatasetReport } from '../spec/dataset';
import { hasErrors, type Finding } from '../spec/finding';
import { losesExamples } from './acknowledge';
import { checkBudget } from './budget';
import { checkDatasets } from './datasets';
import type { JobFacts } from './facts';
import { checkHyperparameters } from './hyperparameters';
import { checkLabels, checkModel, checkNames, checkRequestSize } from './job';
import { checkRewardTests } from './reward-tests';
import { checkRewards } from './rewards';
import { checkCapacity } from './services';
import { checkTypes } from './types';

export { acknowledge } from './acknowledge';
export { finding, RULES, type RuleId } from './catalogue';
export { checkMediaFiles } from './datasets';
export type { JobFacts } from './facts';
export { checkProps, type KeysOf } from './props';
export { checkService, type ServiceFacts } from './services';

/** Every finding on a job, its datasets' own included. */
export function checkJob(given: JobFacts): Finding[] {
  const { typed, findings: typeFaults } = checkTypes(given);
  const facts = {
    ...typed,
    training: withExamples(given.training),
    validation: withExamples(given.validation),
  };
  const rewardFaults = [...checkRewards(facts)];
  // In a dataset that lost lines, example N is not the one that the user counted.
  const isWhole = !given.training?.findings.some(losesExamples);
  const testable = isWhole ? facts : { ...facts, training: undefined };

  const findings = [
    ...(given.training?.findings ?? []),
    ...(given.validation?.findings ?? []),
    ...typeFaults,
    ...checkModel(facts),
    ...checkNames(facts),
    ...checkLabels(facts),
    ...checkRequestSize(given),
    ...checkDatasets(facts),
    ...checkHyperparameters(facts),
    ...rewardFaults,
    ...checkRewardTests(testable, !hasErrors(rewardFaults.filter(({ rule }) => rule === 'reward/weight'))),
    ...checkCapacity(facts),
    ...checkBudget(facts),
  ];
  // One file can be both splits.
  return [...new Map(findings.map((each) => [`${each.rule} ${each.message}`, each])).values()];
}

/** A dataset with no examples has said why, and every other finding about it would follow from that. */
function withExamples(report: DatasetReport | undefined): DatasetReport | undefined {
  return report && report.examples > 0 ? report : undefined;
}
