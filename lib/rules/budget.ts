import type { Finding } from '../spec/finding';
import { MODELS } from '../spec/limits';
import { dollars, explainCost, planRun } from '../spec/run-plan';
import { quote } from '../spec/text';
import { isUnknown, known } from '../spec/unknown';
import { finding } from './catalogue';
import type { JobFacts } from './facts';

export function* checkBudget(facts: JobFacts): Iterable<Finding> {
  const { budget, request } = facts;
  if (!budget) return;
  const model = request.baseModel;
  if (budget.usdPerMillionTokens === undefined && !isUnknown(model)) {
    if (MODELS[model ?? '']?.usdPerMillionTokens === undefined) {
      yield finding(
        'budget/price',
        `The budget cannot be checked, because this library has no price for ${model === undefined ? 'continuing a tuned model' : quote(model)}. Set budget.usdPerMillionTokens from Google's price list.`,
      );
    }
  }
  const plan = planRun(facts);
  const maxUsd = known(budget.maxUsd);
  if (maxUsd === undefined || plan.cost.usd === undefined || plan.cost.usd <= maxUsd) return;
  yield finding(
    'budget/exceeded',
    `The estimate of ${dollars(plan.cost.usd)} is above budget.maxUsd of ${dollars(maxUsd)}: ${explainCost(plan)}. Train on fewer samples, set budget.outputTokensPerSample to what the model really writes, or raise maxUsd.`,
  );
}
