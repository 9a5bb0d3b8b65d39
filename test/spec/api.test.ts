import { join } from 'node:path';
import { compile } from '../support/compile';

test('our wire types agree with those of @google/genai', () => {
  expect(compile([join(__dirname, 'api.types.ts')])).toBe('');
}, 180_000);
