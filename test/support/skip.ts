/**
 * `describe` when a tool is there. Without it the tests are skipped with a line that says what to install,
 * or fail when RLFT_NO_SKIPS is set, as it is in CI.
 */
export function describeWith(available: boolean, whatToInstall: string): jest.Describe {
  if (available) return describe;
  if (process.env.RLFT_NO_SKIPS) throw new Error(`These tests may not be skipped here. ${whatToInstall}`);
  process.stderr.write(`\n!!! SKIPPED ${expect.getState().testPath}\n!!! ${whatToInstall}\n\n`);
  return describe.skip;
}
