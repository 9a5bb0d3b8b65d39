/** Draws docs/images/review.png from the top of the Countdown example's review. Run `npm run build` first. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { launchBrowser } from '../test/monitor/browser';

const LINES = 46;
const root = join(__dirname, '..');

async function main(): Promise<void> {
  const node = (...args: string[]): string =>
    execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  node('--import', 'tsx', 'examples/countdown/main.ts');
  const text = [
    '$ npx rlft review',
    ...node('dist/cli/main.js', 'review').split('\n').slice(0, LINES),
    '…',
  ].join('\n');

  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
    await page.setContent(
      '<pre style="margin:0;padding:20px;font:13px/1.4 monospace;white-space:pre-wrap;color:#e6edf3;background:#161b22"></pre>',
    );
    await page.locator('pre').evaluate((element, content) => (element.textContent = content), text);
    await page.locator('pre').screenshot({ path: join(root, 'docs/images/review.png') });
  } finally {
    await browser.close();
  }
}

void main();
