/** The dataset limits that depend on the split, on the model, or on other objects in Cloud Storage. */
import type { DatasetReport, MediaFile } from '../spec/dataset';
import type { Finding } from '../spec/finding';
import { DATASET_LIMITS, MEDIA_LIMITS, MODELS } from '../spec/limits';
import { parseGcsUri } from '../spec/names';
import { count, grouped, oneLine, quote } from '../spec/text';
import { known } from '../spec/unknown';
import { finding } from './catalogue';
import type { JobFacts } from './facts';
import { linesOf, listed } from './wording';

const BUCKET = /^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/;
const FILES_NAMED = 3;

export function* checkDatasets(facts: JobFacts): Iterable<Finding> {
  const { trainingDatasetUri, validationDatasetUri } = facts.request.reinforcementTuningSpec;
  yield* checkUri('trainingData', known(trainingDatasetUri));
  yield* checkUri('validationData', known(validationDatasetUri));
  if (validationDatasetUri === undefined) {
    yield finding(
      'dataset/no-validation',
      'The job has no validationData, so it is never evaluated and its checkpoints cannot be ranked. Hold some examples out as validationData.',
    );
  }
  yield* checkSizes(facts);
  yield* checkOverlap(facts);
  yield* checkVideo(known(facts.request.baseModel) ?? facts.ancestorModel, [
    facts.training,
    facts.validation,
  ]);
}

function uriFault(uri: string): string | undefined {
  const object = parseGcsUri(uri);
  if (!object) return 'is not the URI of an object';
  if (!BUCKET.test(object.bucket)) return 'has a bucket name that Cloud Storage does not allow';
  if (object.key.endsWith('/')) return 'names a folder';
  if (object.key.includes('*')) return 'has a wildcard';
  return /[\r\n]|\s$/.test(object.key) ? 'has a line break or ends in a space' : undefined;
}

function* checkUri(prop: string, uri: string | undefined): Iterable<Finding> {
  const fault = uri === undefined ? undefined : uriFault(uri);
  if (!fault) return;
  yield finding(
    'dataset/uri',
    `${prop} ${quote(uri!, 200)} ${fault}. Name one file, as gs://BUCKET/PATH.jsonl.`,
  );
}

function* checkSizes({ training, validation }: JobFacts): Iterable<Finding> {
  const { trainingExamples, validationExamples, validationShare } = DATASET_LIMITS;
  if (!training) return;
  if (training.examples > trainingExamples) {
    yield finding(
      'dataset/training-size',
      `${oneLine(training.source)} has ${count(training.examples, 'example')}, and a job trains on at most ${grouped(trainingExamples)}. Keep that many; Dataset.fromTable can draw them for you.`,
    );
  }
  const most = Math.max(validationExamples, Math.floor(training.examples * validationShare));
  if (validation && validation.examples > most) {
    yield finding(
      'dataset/validation-size',
      `${oneLine(validation.source)} has ${count(validation.examples, 'example')}. Above ${grouped(validationExamples)}, a validation set may be at most ${validationShare * 100}% of the ${count(training.examples, 'training example')}. Keep at most ${grouped(most)}.`,
    );
  }
}

function* checkOverlap({ training, validation }: JobFacts): Iterable<Finding> {
  if (!training || !validation) return;
  const trained = new Map(training.prompts.toReversed().map(({ digest, line }) => [digest, line]));
  const shared = validation.prompts.filter(({ digest }) => trained.has(digest));
  const [first] = shared;
  if (!first) return;
  const where = linesOf(validation.source, { count: shared.length, lines: shared.map(({ line }) => line) });
  yield finding(
    'dataset/split-overlap',
    `${grouped(shared.length)} of ${count(validation.examples, 'validation prompt')} ${shared.length === 1 ? 'is' : 'are'} also trained on, which flatters the evaluation: ${where}. The first is ${oneLine(training.source)} line ${trained.get(first.digest)}. Keep each prompt in one split.`,
    first.line,
  );
}

function* checkVideo(model: string | undefined, datasets: (DatasetReport | undefined)[]): Iterable<Finding> {
  if (model === undefined || MODELS[model]?.video !== false) return;
  const able = Object.keys(MODELS).filter((id) => MODELS[id]!.video);
  for (const dataset of datasets) {
    if (!dataset?.modalities.includes('video')) continue;
    const line = dataset.media.find(({ kind }) => kind === 'video')?.line;
    yield finding(
      'model/video',
      `${oneLine(dataset.source)}${line ? ` line ${line}` : ''} has a video, which ${model} cannot be tuned on. Use ${listed(able, 'or')}, or leave the videos out.`,
      line,
    );
  }
}

type SizedFile = MediaFile & { readonly bytes?: number };

/** The media files of one dataset, as Cloud Storage has them. A file with no `bytes` does not exist. */
export function checkMediaFiles(files: readonly SizedFile[], source: string): Finding[] {
  const some = (faulty: SizedFile[], detail: (file: SizedFile) => string = () => ''): string => {
    const named = faulty
      .slice(0, FILES_NAMED)
      .map((file) => `${oneLine(file.uri)} (line ${file.line}${detail(file)})`);
    if (faulty.length > FILES_NAMED) named.push(`${grouped(faulty.length - FILES_NAMED)} more`);
    return listed(named, 'and');
  };
  const findings: Finding[] = [];
  const missing = files.filter(({ bytes }) => bytes === undefined);
  if (missing[0]) {
    const message = `${oneLine(source)} names ${count(missing.length, 'media file that does', 'media files that do')} not exist: ${some(missing)}. Upload the media, or correct fileUri.`;
    findings.push(finding('dataset/media-missing', message, missing[0].line));
  }
  for (const [kind, limit] of Object.entries(MEDIA_LIMITS)) {
    const large = files.filter((file) => file.kind === kind && (file.bytes ?? 0) > limit.bytes);
    if (!large[0]) continue;
    const message = `${oneLine(source)} names ${count(large.length, `${kind} file`)} above the limit of ${limit.bytes / 1e6} MB: ${some(large, (file) => `, ${count(file.bytes!, 'byte')}`)}. Compress the media, or leave those examples out.`;
    findings.push(finding('dataset/media-size', message, large[0].line));
  }
  return findings;
}
