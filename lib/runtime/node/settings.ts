import { UserError } from '../../spec/errors';
import { deadlineSeconds, defaultConcurrency, RUNTIME_VARIABLES, SERVICE_DEFAULTS } from '../../spec/service';
import type { PoolOptions } from './pool';

export interface Settings extends PoolOptions {
  readonly failureReward: number;
  readonly logText: boolean;
}

type NumberName = Exclude<keyof typeof RUNTIME_VARIABLES, 'logText'>;
export type GivenSettings = Partial<Record<NumberName, number>> & { readonly logText?: boolean };

/** Each setting as it is given, or else from the variable that RewardService sets, or else its default. */
export function readSettings(given: GivenSettings, env: NodeJS.ProcessEnv): Settings {
  const read = (name: NumberName, fallback: number): number => {
    const variable = RUNTIME_VARIABLES[name];
    const written = given[name] ?? (env[variable] || fallback);
    const value = Number(written);
    const signed = name === 'failureReward';
    if (Number.isFinite(value) && (signed || value > 0)) return value;
    throw new UserError(
      `${name} (${variable}) is ${written}. Set it to a number${signed ? '' : ' above 0'}.`,
    );
  };
  const cpu = read('cpu', SERVICE_DEFAULTS.cpu);
  const concurrency = Math.ceil(read('concurrency', defaultConcurrency(cpu)));
  const timeoutSeconds = read('timeoutSeconds', SERVICE_DEFAULTS.timeoutSeconds);
  return {
    workers: Math.min(Math.ceil(cpu), concurrency),
    concurrency,
    timeoutSeconds,
    deadlineSeconds: read('deadlineSeconds', deadlineSeconds(timeoutSeconds)),
    failureReward: read('failureReward', SERVICE_DEFAULTS.failureReward),
    logText: given.logText ?? env[RUNTIME_VARIABLES.logText] === 'true',
  };
}
