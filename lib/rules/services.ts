/** A reward service's own limits, and whether it can carry a job. */
import type { Finding } from '../spec/finding';
import { CLOUD_RUN_LIMITS as LIMITS, REWARD_LIMITS } from '../spec/limits';
import type { ManifestService } from '../spec/manifest';
import { planRun } from '../spec/run-plan';
import { MAX_TIMEOUT_SECONDS, RUNTIME_VARIABLES } from '../spec/service';
import { count, grouped, oneLine, quote } from '../spec/text';
import { isUnknown, known, type Maybe } from '../spec/unknown';
import { finding, type RuleId } from './catalogue';
import type { JobFacts } from './facts';
import { describe } from './wording';

/** With the settings that no manifest needs, where the caller has them. */
export interface ServiceFacts extends ManifestService {
  readonly cpu?: Maybe<number>;
  readonly memoryMib?: Maybe<number>;
  readonly minInstances?: Maybe<number>;
}

const SERVICE_NAME = /^[a-z]([a-z0-9-]*[a-z0-9])?$/;
const VARIABLE_NAME = /^[A-Za-z_][\w.-]*$/;
const CLOUD_RUN_VARIABLE = /^(PORT|K_SERVICE|K_REVISION|K_CONFIGURATION|X_GOOGLE_.*)$/;
const FUNCTION_VARIABLE = /^(FUNCTION_TARGET|FUNCTION_SIGNATURE_TYPE)$/;
/** Python's Functions Framework reads these as its own settings. */
const PYTHON_VARIABLE = /^(HOST|DEBUG)$/;
const OUR_VARIABLES: readonly string[] = Object.values(RUNTIME_VARIABLES);
/** A service is warned of when a call of this length would be too slow for it. */
const ORDINARY_CALL_SECONDS = 1;

export function checkService(service: ServiceFacts): Finding[] {
  return [
    ...checkIdentity(service),
    ...checkSize(service),
    ...checkSizing(service),
    ...checkEnvironment(service),
  ];
}

function* checkIdentity({ name, image }: ServiceFacts): Iterable<Finding> {
  if (
    !isUnknown(name) &&
    (typeof name !== 'string' || name.length > LIMITS.serviceName || !SERVICE_NAME.test(name))
  ) {
    yield finding(
      'service/name',
      `name is ${describe(name)}. Use at most ${LIMITS.serviceName} lowercase letters, digits and hyphens, starting with a letter and not ending in a hyphen.`,
    );
  }
  if (typeof image === 'string' && !/@sha256:[0-9a-f]{64}$/.test(image)) {
    yield finding(
      'service/image-digest',
      `Image ${quote(image, 200)} is not pinned by digest, so the reward can change with no change in the code, and a new push starts no new job. Write it as IMAGE@sha256:DIGEST.`,
    );
  }
}

function* checkSize(service: ServiceFacts): Iterable<Finding> {
  const [cpu, memoryMib] = [known(service.cpu), known(service.memoryMib)];
  if (cpu === undefined) return;
  const size = LIMITS.sizes.findLast((row) => (cpu < 1 ? row.cpu <= cpu : row.cpu === cpu));
  if (!size) {
    yield finding(
      'service/size',
      `cpu is ${describe(cpu)}. Use 1, 2, 4, 6 or 8, or a fraction from 0.08 to 1.`,
    );
  } else if (memoryMib !== undefined && !(memoryMib >= size.least && memoryMib <= size.most)) {
    yield finding(
      'service/size',
      `memoryMib is ${describe(memoryMib)}, and with cpu ${cpu} Cloud Run allows ${grouped(size.least)} to ${grouped(size.most)}. Set memoryMib in that range, or change cpu.`,
    );
  }
}

function* checkSizing(service: ServiceFacts): Iterable<Finding> {
  type Setting = 'timeoutSeconds' | 'concurrency' | 'maxInstances' | 'minInstances' | 'failureReward';
  function* demand(
    rule: RuleId,
    setting: Setting,
    holds: (n: number) => boolean,
    way: string,
  ): Iterable<Finding> {
    const value = known(service[setting]);
    if (value === undefined || (Number.isFinite(value) && holds(value))) return;
    yield finding(rule, `${setting} is ${describe(value)}. ${way}.`);
  }
  const whole = (least: number, most: number) => (n: number) =>
    Number.isInteger(n) && n >= least && n <= most;
  const { min, max, timeoutSeconds } = REWARD_LIMITS;
  const numeric = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : Infinity);

  yield* demand(
    'service/timeout',
    'timeoutSeconds',
    (seconds) => seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS,
    `Google waits ${timeoutSeconds.cloudRun} seconds for a reward, and the service needs time to answer. Use a number above 0, up to ${MAX_TIMEOUT_SECONDS}`,
  );
  const fractional = numeric(service.cpu) < 1;
  yield* demand(
    'service/concurrency',
    'concurrency',
    whole(1, fractional ? 1 : LIMITS.concurrency),
    fractional
      ? 'Use 1, or a cpu of 1 or more'
      : `Use a whole number from 1 to ${grouped(LIMITS.concurrency)}`,
  );
  yield* demand('service/instances', 'maxInstances', whole(1, Infinity), 'Use a whole number of 1 or more');
  yield* demand(
    'service/instances',
    'minInstances',
    whole(0, numeric(service.maxInstances)),
    'Use a whole number from 0 to maxInstances',
  );
  yield* demand(
    'service/failure-reward',
    'failureReward',
    (reward) => reward >= min && reward <= max,
    `Google clips rewards, so use a number from ${min} to ${max}`,
  );
}

function nameFault(name: string, kind: ServiceFacts['kind'], isFunction: boolean): string | undefined {
  if (kind === 'python' && PYTHON_VARIABLE.test(name))
    return "is read by Python's Functions Framework. Rename it";
  if (!VARIABLE_NAME.test(name))
    return 'is not a valid name. Use letters, digits and _, not starting with a digit';
  if (OUR_VARIABLES.includes(name)) return "is set from the service's own props. Use the prop, or rename it";
  const isReserved = CLOUD_RUN_VARIABLE.test(name) || (isFunction && FUNCTION_VARIABLE.test(name));
  return isReserved ? 'is reserved by Cloud Run. Rename it' : undefined;
}

/** Messages never hold a variable's value. */
function* checkEnvironment({ kind, environment, secrets }: ServiceFacts): Iterable<Finding> {
  const isFunction = kind === 'node' || kind === 'python';
  const names = [...Object.keys(environment), ...secrets];
  for (const name of new Set(names)) {
    const isBoth = Object.hasOwn(environment, name) && secrets.includes(name);
    const fault =
      nameFault(name, kind, isFunction) ?? (isBoth && 'is both a plain variable and a secret. Keep one');
    if (fault) yield finding('service/environment-name', `Environment variable ${quote(name)} ${fault}.`);
  }

  const way = "Put large data in a file beside the reward's code, or in a secret.";
  let total = 0;
  for (const [name, value] of Object.entries<unknown>(environment)) {
    if (isUnknown(value)) continue;
    const subject = `Environment variable ${quote(name)}`;
    const bytes = typeof value === 'string' ? Buffer.byteLength(value) : 0;
    if (typeof value !== 'string' || value.includes('\0')) {
      const fault =
        typeof value === 'string'
          ? 'holds a NUL character'
          : value == null
            ? 'has no value'
            : 'is not a string';
      yield finding('service/environment-value', `${subject} ${fault}. Give it plain text, or leave it out.`);
    } else if (bytes > LIMITS.environmentValueBytes) {
      const message = `${subject} takes ${count(bytes, 'byte')}, and Cloud Run allows ${grouped(LIMITS.environmentValueBytes)}. ${way}`;
      yield finding('service/environment-value', message);
    } else {
      total += Buffer.byteLength(name) + bytes;
    }
  }
  if (isFunction && total > LIMITS.functionEnvironmentBytes) {
    const message = `The environment takes ${count(total, 'byte')}, and a function allows ${grouped(LIMITS.functionEnvironmentBytes)} in all. ${way}`;
    yield finding('service/environment-value', message);
  }
  if (names.length > LIMITS.environmentVariables) {
    const message = `The environment has ${count(names.length, 'variable')}, and Cloud Run allows ${grouped(LIMITS.environmentVariables)}. ${way}`;
    yield finding('service/environment-value', message);
  }
}

/** A step's calls arrive at once, and those that find no instance before Google stops retrying become NaN. */
export function* checkCapacity(facts: JobFacts): Iterable<Finding> {
  const { samplesPerStep } = planRun(facts);
  if (samplesPerStep === undefined) return;
  const services = facts.services.filter((service) => service !== null);
  for (const service of new Map(services.map((each) => [each.path, each])).values()) {
    const { maxInstances, concurrency } = service;
    if (typeof maxInstances !== 'number' || typeof concurrency !== 'number') continue;
    const calls = samplesPerStep * services.filter(({ path }) => path === service.path).length;
    const rounds = REWARD_LIMITS.retrySeconds / ORDINARY_CALL_SECONDS;
    const slots = maxInstances * concurrency;
    if (!(slots > 0 && slots * rounds < calls)) continue;
    const milliseconds = Math.floor((REWARD_LIMITS.retrySeconds * 1000 * slots) / calls);
    yield finding(
      'service/capacity',
      `A step sends ${count(calls, 'call')} at once to ${oneLine(service.path)}, which takes ${slots} at a time (maxInstances ${maxInstances} x concurrency ${concurrency}). If a call lasts over ${milliseconds} ms, some outwait Google's ${REWARD_LIMITS.retrySeconds} s of retries and get no reward. Use maxInstances ${Math.ceil(calls / rounds / concurrency)} or more.`,
    );
  }
}
