/** Reward validation. Written from Google's documents, and apart from lib/scoring on purpose. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { RE2JS } from 're2js';
import type { Core } from '../core';
import type { Json } from '../http';
import type { Iam } from './iam';
import { checkValidateRequest, weightedRewards } from './job-checks';
import { requireRightHost, VERTEX, VERTEX_API } from './vertex';

const RUN_SNIPPET = `
import json, sys
code, example, response = json.load(sys.stdin)
scope = {}
exec(code, scope)
print("\\n" + repr(float(scope["evaluate"](example, response))))
`;

interface Scored {
  readonly reward: number;
  readonly info?: string;
}

export class Rewards {
  /** Plays the autorater's model. Without one, an autorater gives a placeholder and says so. */
  judge?: (prompt: string) => string;

  constructor(
    private readonly core: Core,
    private readonly iam: Iam,
  ) {
    const path = `${VERTEX}/tuningJobs:validateReinforcementTuningReward`;
    const options = {
      api: VERTEX_API,
      permission: 'aiplatform.tuningJobs.validateReinforcementTuningReward',
    };
    core.route('POST', path, options, (request) => {
      requireRightHost(request);
      checkValidateRequest(request.json);
      return this.validate(request.params.project!, request.json);
    });
  }

  /** The reply to a validation request: errors inside it, NaN as a string, zeros left out. */
  async validate(project: string, body: Json): Promise<Json> {
    const wire = (reward: number) => (Number.isNaN(reward) ? 'NaN' : reward || undefined);
    const rewardInfoDetails: Json = {};
    let sum = 0;
    let weights = 0;
    for (const { rewardConfig, weight = 0 } of weightedRewards(body)) {
      let reward = NaN;
      try {
        const scored = await this.score(project, rewardConfig, body.example, body.sampleResponse);
        reward = Math.max(-1, Math.min(1, scored.reward));
        rewardInfoDetails[rewardConfig.rewardName] = {
          reward: wire(reward),
          userRequestedAuxInfo: scored.info,
        };
      } catch (error) {
        const errorStatus = { code: 13, message: (error as Error).message };
        rewardInfoDetails[rewardConfig.rewardName] = { reward: 'NaN', errorStatus };
      }
      sum += weight * reward;
      weights += weight;
    }
    return { overallReward: wire(sum / weights), rewardInfoDetails };
  }

  private async score(project: string, config: Json, example: Json, original: Json): Promise<Scored> {
    const text = parse(config.parseResponseConfig, textOf(original));
    const parsed = config.parseResponseConfig?.parseType === 'REGEX_EXTRACT';
    const response = parsed ? { role: 'model', parts: [{ text }] } : original;
    if (config.stringMatchRewardScorer)
      return { reward: match(config.stringMatchRewardScorer, example, text) };
    if (config.autoraterScorer) return this.rate(config.autoraterScorer, example, text);
    if (config.cloudRunRewardScorer)
      return this.call(project, config.cloudRunRewardScorer.cloudRunUri, example, response);
    return execute(config.codeExecutionRewardScorer.pythonCodeSnippet, example, response);
  }

  private rate(scorer: Json, example: Json, response: string): Scored {
    if (!scorer.autoraterConfig?.autoraterModel?.startsWith('projects/'))
      throw new Error('Internal error occurred.');
    if (!this.judge)
      return { reward: 0, info: 'The local cloud has no model to judge with: this 0 is a placeholder.' };
    const prompt = fill(scorer.autoraterPrompt, example, {
      response,
      prompt: textOf(example.contents.at(-1)),
      system_instruction: textOf(example.systemInstruction ?? {}),
    });
    const verdict = parse(scorer.autoraterResponseParseConfig, this.judge(prompt));
    const exact = scorer.exactMatchScorer;
    return {
      reward: exact ? outcome(exact, verdict === fill(exact.expression, example)) : parseFloat(verdict),
    };
  }

  private async call(project: string, url: string, example: Json, response: Json): Promise<Scored> {
    if (!url.startsWith(`${this.core.url}/`))
      throw new Error(`The local cloud calls only its own services, not ${url}.`);
    const answer = await fetch(url, {
      method: 'POST',
      headers: { authorization: `Bearer ${this.iam.tokenFor(this.core.project(project).tuningAgent)}` },
      body: JSON.stringify({ example, response, metadata: { step: 0, tuningJobId: '0' } }),
    });
    const text = await answer.text();
    if (!answer.ok) throw new Error(`Cloud Run answered HTTP ${answer.status}: ${text}`);
    const { reward, user_requested_aux_info: info } = JSON.parse(text);
    return { reward: typeof reward === 'number' ? reward : NaN, info };
  }
}

function textOf(content: Json): string {
  return (content.parts ?? []).map((part: Json) => (part.thought ? '' : (part.text ?? ''))).join('');
}

function parse(config: Json, text: string): string {
  if (config?.parseType !== 'REGEX_EXTRACT') return text;
  const matcher = RE2JS.compile(config.regexExtractExpression).matcher(text);
  if (matcher.groupCount() > 1) throw new Error('An extraction may have one capturing group at most.');
  let last = '';
  while (matcher.find()) last = matcher.group(matcher.groupCount()) ?? '';
  return last;
}

function fill(template: string, example: Json, more: Record<string, string> = {}): string {
  return template.replace(/\{\{([^{}]+)\}\}/g, (whole, name: string) => {
    if (!name.startsWith('references.')) return more[name] ?? whole;
    const value = example.references?.[name.slice('references.'.length)];
    if (value === undefined) throw new Error(`The example has no ${name}.`);
    return value;
  });
}

function outcome(scorer: Json, correct: boolean): number {
  return (correct ? scorer.correctAnswerReward : scorer.wrongAnswerReward) ?? 0;
}

function match(scorer: Json, example: Json, response: string): number {
  const json = scorer.jsonMatchExpression;
  const { matchOperation, expression } = json?.valueStringMatchExpression ?? scorer.stringMatchExpression;
  const wanted = fill(expression, example);
  const text = json ? jsonValue(response, json.keyName) : response;
  if (text === undefined) return outcome(scorer, false);
  if (matchOperation === 'REGEX_CONTAINS') return outcome(scorer, RE2JS.compile(wanted).matcher(text).find());
  return outcome(scorer, matchOperation === 'EXACT_MATCH' ? text === wanted : text.includes(wanted));
}

function jsonValue(text: string, key: string): string | undefined {
  try {
    const value = JSON.parse(text)[key];
    return typeof value === 'string' ? value : JSON.stringify(value);
  } catch {
    return undefined;
  }
}

async function execute(code: string, example: Json, response: Json): Promise<Scored> {
  const running = promisify(execFile)('python3', ['-I', '-X', 'utf8', '-c', RUN_SNIPPET], {
    timeout: 100_000,
  });
  running.child.stdin!.on('error', () => {}).end(JSON.stringify([code, example, response]));
  const { stdout } = await running.catch((error) => {
    throw new Error(`Code execution failed: ${(error.stderr || error.message).trim().split('\n').pop()}`);
  });
  return { reward: Number(stdout.trim().split('\n').pop()) };
}
