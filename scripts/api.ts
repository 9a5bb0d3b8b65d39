/** Writes the API reports in api/ and the reference in docs/api.md. With --check, fails if they are out of date. */
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apiReference } from './api-reference';

const root = join(__dirname, '..');
const checking = process.argv.includes('--check');
const ENTRIES = {
  'cdktf-gemini-rlft': 'dist/index.d.ts',
  'cdktf-gemini-rlft/runtime': 'dist/runtime/index.d.ts',
};

function reportIsCurrent(name: string, entry: string): boolean {
  const reportTempFolder = mkdtempSync(join(tmpdir(), 'rlft-api-'));
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(root, 'package.json'),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: join(root, entry),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: 'node16', target: 'es2022', skipLibCheck: true, types: ['node'] },
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: name.replace('/', '-'),
        reportFolder: join(root, 'api'),
        reportTempFolder,
      },
      messages: {
        compilerMessageReporting: { default: { logLevel: ExtractorLogLevel.Error } },
        extractorMessageReporting: {
          default: { logLevel: ExtractorLogLevel.None },
          'ae-forgotten-export': { logLevel: ExtractorLogLevel.Error },
        },
      },
    },
  });
  const { succeeded } = Extractor.invoke(config, { localBuild: !checking, printApiReportDiff: checking });
  rmSync(reportTempFolder, { recursive: true });
  return succeeded;
}

const current = Object.entries(ENTRIES).map(([name, entry]) => reportIsCurrent(name, entry));
const reference = apiReference(
  Object.entries(ENTRIES).map(([name, entry]) => ({ name, file: join(root, entry) })),
);
if (!checking) writeFileSync(join(root, 'docs/api.md'), reference);
if (current.includes(false) || readFileSync(join(root, 'docs/api.md'), 'utf8') !== reference) {
  console.error(
    'The public API differs from api/ or docs/api.md. If the change only adds, run `npm run api` and commit the result.',
  );
  process.exitCode = 1;
}
