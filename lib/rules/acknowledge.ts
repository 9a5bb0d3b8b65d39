import { DATASET_RULES } from '../dataset/rules';
import type { Acknowledgement } from '../spec/checks';
import type { Finding } from '../spec/finding';
import { oneLine, quote } from '../spec/text';
import { withExpressions } from '../spec/unknown';
import { finding, RULES } from './catalogue';
import { closest, describe } from './wording';

const RULE_IDS = [...Object.keys(RULES), ...DATASET_RULES.map(({ id }) => id)];

/** Whether what breaks this finding's rule is missing from the data that would be uploaded. */
export function losesExamples({ rule }: Pick<Finding, 'rule'>): boolean {
  return DATASET_RULES.some(({ id, dropsData }) => dropsData && id === rule);
}

/** Why a rule cannot be acknowledged, if it cannot. */
export function refusalOf(rule: string): string | undefined {
  if (losesExamples({ rule })) return 'the job would train without the examples that could not be read';
  if (rule === 'request/size') return 'the launch could not receive the request';
  return rule.startsWith('acknowledge/') ? 'it is about acknowledgements themselves' : undefined;
}

function faultOf(rule: unknown, reason: unknown): Finding | undefined {
  if (typeof rule !== 'string' || !RULE_IDS.includes(rule)) {
    const id = typeof rule === 'string' ? rule.replace(/^[\s(]+|[\s)]+$/g, '') : '';
    const meant = closest(id, RULE_IDS) ?? RULE_IDS.find((known) => known.endsWith(`/${id}`));
    return finding(
      'acknowledge/unknown-rule',
      `acknowledge has a rule that is ${describe(rule)}, which is no rule's id. ${meant ? `Write ${quote(meant)}.` : 'Give { rule, reason }, with the id that follows the message in brackets.'}`,
    );
  }
  const refusal = refusalOf(rule);
  if (refusal) {
    return finding(
      'acknowledge/refused',
      `${rule} cannot be acknowledged: ${refusal}. Remove it from acknowledge, and mend the fault.`,
    );
  }
  if (typeof reason === 'string' && reason.trim() !== '') return undefined;
  return finding(
    'acknowledge/reason',
    `${rule} is acknowledged with no reason. Say why it does not apply, for whoever reviews the job.`,
  );
}

/**
 * Turns the errors and warnings of each acknowledged rule into notes that carry the reason. An acknowledgement
 * that is not valid changes nothing, and adds an error of its own.
 */
export function acknowledge(
  findings: readonly Finding[],
  acknowledgements: readonly Acknowledgement[] = [],
): Finding[] {
  const reasons = new Map<string, string>();
  const faults: Finding[] = [];
  for (const entry of [withExpressions(acknowledgements ?? [])].flat() as (Acknowledgement | null)[]) {
    const fault = faultOf(entry?.rule, entry?.reason);
    if (fault) faults.push(fault);
    else reasons.set(entry!.rule, entry!.reason.trim());
  }
  const softened = findings.map((each): Finding => {
    const reason = reasons.get(each.rule);
    if (reason === undefined || each.severity === 'note') return each;
    return { ...each, severity: 'note', message: `${each.message} Acknowledged: ${oneLine(reason)}` };
  });
  return [...softened, ...faults];
}
