/** Google's request, read and checked. */
import type { Content, Example } from '../../spec/api';
import type { RewardContext } from '../helpers';

export interface RewardRequest {
  readonly example: Example;
  readonly response: Content;
  readonly context: RewardContext;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The request, or what is wrong with it. */
export function readRequest(body: string): RewardRequest | string {
  let parsed: unknown;
  try {
    parsed = JSON.parse(body.replace(/^\uFEFF/, ''));
  } catch {
    return 'The body is not valid JSON.';
  }
  if (!isObject(parsed)) return 'The body must be a JSON object with "example" and "response".';
  if (!isObject(parsed.example)) return '"example" must be an object.';
  // ProtoJSON may leave an empty message out, and a model can answer with nothing.
  const response = parsed.response ?? {};
  if (!isObject(response)) return '"response" must be an object.';
  const metadata = isObject(parsed.metadata) ? parsed.metadata : {};
  const step = digitsOf(metadata.step, body);
  const tuningJobId = digitsOf(metadata.tuningJobId ?? metadata.tuning_job_id, body);
  const context = { step: step === undefined ? undefined : Number(step), tuningJobId };
  return { example: parsed.example as unknown as Example, response, context };
}

function digitsOf(value: unknown, body: string): string | undefined {
  if (typeof value === 'string') return /^\d{1,20}$/.test(value) ? value : undefined;
  if (typeof value !== 'number' || !Number.isInteger(value) || value < 0) return undefined;
  if (Number.isSafeInteger(value)) return String(value);
  // JSON.parse has rounded it. An unescaped quote before a colon ends a key, so no string's content matches.
  const written = body.matchAll(/[{,]\s*"(?:tuningJobId|tuning_job_id)"\s*:\s*(\d{1,20})\s*[,}]/g);
  return [...written].findLast((match) => Number(match[1]) === value)?.[1];
}
