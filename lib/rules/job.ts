/** The model, the region, and the job's own names and labels. */
import type { Finding } from '../spec/finding';
import { LABEL_PREFIX, LABELS } from '../spec/labels';
import { JOB_LIMITS, MODELS, TUNING_REGIONS } from '../spec/limits';
import { locationOf } from '../spec/names';
import { grouped, quote } from '../spec/text';
import { isUnknown, known } from '../spec/unknown';
import { finding } from './catalogue';
import type { JobFacts } from './facts';
import { describe, listed } from './wording';

const TUNED_MODEL = /^projects\/[\w.:-]+\/locations\/[a-z0-9-]+\/models\/[\w-]+(@[\w-]+)?$/;
const SERVICE_ACCOUNT = /^[\w.-]+@[a-z0-9.-]+\.gserviceaccount\.com$/;
const KMS_KEY = /^projects\/[\w.:-]+\/locations\/[a-z0-9-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+$/;
const LABEL_START = /^[\p{Ll}\p{Lo}]/u;
const LABEL_TEXT = new RegExp(`^[\\p{Ll}\\p{Lo}\\p{N}_-]{0,${JOB_LIMITS.labelLength}}$`, 'u');

export function* checkModel({ request, location }: JobFacts): Iterable<Finding> {
  if (!Object.hasOwn(TUNING_REGIONS, location)) {
    yield finding(
      'job/location',
      `Reinforcement tuning does not run in ${quote(String(location))}. Set location to ${listed(Object.keys(TUNING_REGIONS), 'or')}.`,
    );
  }
  const model = known(request.baseModel);
  if (model?.trim() === '') {
    yield finding('request/value', `The model's id is empty. Use ${listed(Object.keys(MODELS), 'or')}.`);
  } else if (model !== undefined && !Object.hasOwn(MODELS, model)) {
    yield finding(
      'model/unknown',
      `Model ${quote(model)} is not known to support reinforcement tuning. Use ${listed(Object.keys(MODELS), 'or')}, unless Google has added it since.`,
    );
  }
  if (request.preTunedModel?.checkpointId === 'best') {
    yield finding(
      'model/checkpoint',
      'checkpointId is "best", which only the rlft command understands. Give the id that `rlft status` ranks first, or leave it out for the last checkpoint.',
    );
  }
  const parent = known(request.preTunedModel?.tunedModelName);
  if (parent === undefined) return;
  if (!TUNED_MODEL.test(parent)) {
    const endpoint = parent.includes('/endpoints/') ? ' It names an endpoint.' : '';
    yield finding(
      'model/tuned-name',
      `${quote(parent, 200)} is not a tuned model's name.${endpoint} Write it as projects/P/locations/L/models/ID@VERSION.`,
    );
  } else if (locationOf(parent) !== location) {
    yield finding(
      'model/parent-region',
      `The model to continue is in ${locationOf(parent)}, and the job in ${location}. Run the job in the model's region.`,
    );
  }
}

export function* checkNames({ request }: JobFacts): Iterable<Finding> {
  const displayName = known(request.tunedModelDisplayName);
  const length = [...(displayName ?? '')].length;
  if (displayName !== undefined && (length > JOB_LIMITS.displayName || displayName.trim() === '')) {
    yield finding(
      'job/display-name',
      `displayName ${quote(displayName)} ${displayName.trim() ? `has ${grouped(length)} characters` : 'is blank'}. Give 1 to ${JOB_LIMITS.displayName} characters.`,
    );
  }
  const account = known(request.serviceAccount);
  if (account !== undefined && !SERVICE_ACCOUNT.test(account)) {
    yield finding(
      'job/service-account',
      `serviceAccountEmail ${quote(account, 200)} is not a service account's email. Write it as NAME@PROJECT.iam.gserviceaccount.com, with no prefix.`,
    );
  }
  if (!request.encryptionSpec) return;
  const key = known(request.encryptionSpec.kmsKeyName);
  if (key !== undefined && !KMS_KEY.test(key)) {
    yield finding(
      'job/kms-key-name',
      `kmsKeyName ${quote(key, 200)} is not a key's name. Write it as projects/P/locations/L/keyRings/R/cryptoKeys/K, with no version.`,
    );
  }
  yield finding(
    'job/kms-key',
    'kmsKeyName is set. Google documents customer-managed keys as unsupported for supervised tuning of these models, and is silent on reinforcement tuning. Ask Google before you rely on the key, or remove it.',
  );
}

export function* checkLabels({ request }: JobFacts): Iterable<Finding> {
  const labels = Object.entries<unknown>(known(request.labels) ?? {}).filter(
    ([, value]) => value !== undefined,
  );
  const allowed = `at most ${JOB_LIMITS.labelLength} lowercase letters, digits, _ and -`;
  for (const [key, value] of labels) {
    if (key.startsWith(LABEL_PREFIX)) {
      yield finding(
        'job/reserved-label',
        `Label ${quote(key)} starts with ${LABEL_PREFIX}, which marks the labels that identify the job. Rename it.`,
      );
    } else if (!LABEL_START.test(key) || !LABEL_TEXT.test(key)) {
      yield finding(
        'job/label',
        `Label key ${quote(key)} is not allowed. Use ${allowed}, starting with a letter.`,
      );
    }
    if (!isUnknown(value) && (typeof value !== 'string' || !LABEL_TEXT.test(value))) {
      yield finding('job/label', `Label ${quote(key)} is ${describe(value)}. Use a string of ${allowed}.`);
    }
  }
  const ours = Object.keys(LABELS).length;
  if (labels.length + ours > JOB_LIMITS.labels) {
    yield finding(
      'job/label-count',
      `The job has ${grouped(labels.length)} labels. Google allows ${JOB_LIMITS.labels} and this library adds ${ours}, so keep at most ${JOB_LIMITS.labels - ours}.`,
    );
  }
}

export function* checkRequestSize({ request, rewardTests }: JobFacts): Iterable<Finding> {
  const json = JSON.stringify([request, rewardTests], (_, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  );
  const bytes = Buffer.byteLength(json);
  if (bytes <= JOB_LIMITS.requestBytes) return;
  yield finding(
    'request/size',
    `The request and its rewardTests take ${grouped(bytes)} bytes, and Terraform can pass ${grouped(JOB_LIMITS.requestBytes)} to the launch. Move long code to a RewardService, and long data to the examples' references.`,
  );
}
