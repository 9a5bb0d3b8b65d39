/** Every rule but those that a dataset file shows by itself. An id is public: users acknowledge it by name. */
import type { Finding, Severity } from '../spec/finding';

export const RULES = {
  'request/value': 'error',
  'request/one-of': 'error',
  'request/misspelled-field': 'error',
  'request/unknown-field': 'note',
  'request/size': 'error',

  'model/unknown': 'warning',
  'model/tuned-name': 'error',
  'model/parent-region': 'error',
  'model/video': 'error',

  'job/location': 'error',
  'job/display-name': 'error',
  'job/label': 'error',
  'job/reserved-label': 'error',
  'job/label-count': 'error',
  'job/service-account': 'error',
  'job/kms-key-name': 'error',
  'job/kms-key': 'warning',

  'hyperparameters/value': 'error',
  'hyperparameters/misspelled': 'error',
  'hyperparameters/unknown': 'warning',
  'hyperparameters/thinking-budget': 'error',
  'hyperparameters/thinking-level': 'warning',
  'hyperparameters/epochs-and-steps': 'error',
  'hyperparameters/step-count': 'error',
  'hyperparameters/step-cap': 'warning',
  'hyperparameters/learning-rate': 'error',
  'hyperparameters/batch-product': 'error',
  'hyperparameters/batch-limit': 'error',
  'hyperparameters/batch-above-dataset': 'warning',
  'hyperparameters/single-sample': 'warning',
  'hyperparameters/checkpoint-interval': 'warning',
  'hyperparameters/interval-past-end': 'warning',
  'hyperparameters/max-output-tokens': 'error',
  'hyperparameters/adapter-size': 'warning',

  'dataset/uri': 'error',
  'dataset/not-found': 'error',
  'dataset/training-size': 'error',
  'dataset/validation-size': 'error',
  'dataset/no-validation': 'warning',
  'dataset/split-overlap': 'warning',
  'dataset/media-missing': 'error',
  'dataset/media-size': 'error',

  'reward/value': 'error',
  'reward/count': 'error',
  'reward/name': 'error',
  'reward/duplicate-name': 'error',
  'reward/weight': 'error',
  'reward/zero-weight': 'warning',
  'reward/range': 'error',
  'reward/order': 'error',
  'reward/regex': 'error',
  'reward/regex-groups': 'error',
  'reward/regex-reference': 'warning',
  'reward/always-matches': 'warning',
  'reward/json-key': 'warning',
  'reward/missing-reference': 'error',
  'reward/placeholder': 'error',
  'reward/judge-response': 'error',
  'reward/judge-model': 'error',
  'reward/sampling-count': 'error',
  'reward/python-syntax': 'error',
  'reward/python-evaluate': 'error',
  'reward/python-return': 'warning',
  'reward/python-import': 'error',
  'reward/python-network': 'warning',
  'reward/service-url': 'error',

  'reward-test/value': 'error',
  'reward-test/example': 'error',
  'reward-test/bounds': 'error',
  'reward-test/failed': 'error',

  'budget/value': 'error',
  'budget/price': 'error',
  'budget/exceeded': 'error',

  'service/name': 'error',
  'service/timeout': 'error',
  'service/concurrency': 'error',
  'service/instances': 'error',
  'service/failure-reward': 'error',
  'service/environment-name': 'error',
  'service/environment-value': 'error',
  'service/image-digest': 'warning',
  'service/capacity': 'warning',

  'provider/inline-credentials': 'warning',
  'gate/reward-error': 'error',
  'gate/reward-test': 'error',

  'acknowledge/unknown-rule': 'error',
  'acknowledge/reason': 'error',
  'acknowledge/refused': 'error',
} as const satisfies Record<string, Severity>;

export type RuleId = keyof typeof RULES;

export function finding(rule: RuleId, message: string, line?: number): Finding {
  return { rule, severity: RULES[rule], message, ...(line !== undefined && { line }) };
}
