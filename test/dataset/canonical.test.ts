import { createHash } from 'node:crypto';
import { DatasetSplit } from '../../lib/spec/table';
import { check, checkFile, checkTable, example, filePart, jsonl, turn, utf16, withParts } from './support';

// A change to anything pinned here gives users' datasets a new hash, and so starts paid jobs.
describe('the stored format', () => {
  test('of a file', () => {
    const typed = String.raw`
{"tools": [{"function_declarations": [{"name": "f", "parameters_json_schema": {"max_len": 1.50, "x": null}}]}],
 "references": {"b": 7.20, "a_b": true, "10": 1e3, "9": "", "Z": "e\u0301\u00e9", "\uff5e": "", "\ud83d\ude00": ""},
 "system_instruction": {"role": "system", "parts": [{"text": "Be brief.\r\n"}, {"text": ""}]},
 "contents": [{"parts": [{"file_data": {"mime_type": "image/png", "file_uri": "gs:\/\/b\/a.png"}, "text": null},
                         {"text": " \u0022\u005C\u000A\u001F\u007f\u2028\t\b\f "}]}]}
{"contents": [{"role": "USER", "parts": [{"text": "a"}]},
              {"role": "Model", "parts": [{"function_call": {"name": "f", "args": {"max_len": -0}}}]},
              {"role": "user", "parts": [{"text": "b"}]}], "references": {}, "tools": [], "systemInstruction": null}`;
    const expected =
      '{"contents":[{"parts":[{"fileData":{"fileUri":"gs://b/a.png","mimeType":"image/png"}},' +
      '{"text":" \\"\\\\\\n\\u001f\x7f\u2028\\t\\b\\f "}],"role":"user"}],' +
      '"references":{"10":"1e3","9":"","Z":"e\u0301\u00e9","a_b":"true","b":"7.20","😀":"","\uff5e":""},' +
      '"systemInstruction":{"parts":[{"text":"Be brief.\\r\\n"}]},' +
      '"tools":[{"functionDeclarations":[{"name":"f","parametersJsonSchema":{"max_len":1.50,"x":null}}]}]}\n' +
      '{"contents":[{"parts":[{"text":"a"}],"role":"user"},' +
      '{"parts":[{"functionCall":{"args":{"max_len":-0},"name":"f"}}],"role":"model"},' +
      '{"parts":[{"text":"b"}],"role":"user"}]}\n';

    const result = checkFile(typed);

    expect(result.canonical).toBe(expected);
    expect(result.bytes).toBe(Buffer.byteLength(expected));
    expect(result.sha256).toBe(createHash('sha256').update(expected).digest('hex'));
    expect(result.sha256).toBe('10fcece33bb9accbdaefdc4ebfe02dfa8be0628c86406d3d7ef4e627b36e4894');
    expect(checkFile(expected).canonical).toBe(expected);
  });

  test('of a row', () => {
    const mapping = {
      prompt: 'Q: {{q}}',
      systemInstruction: 'Be brief.',
      references: { answer: 'a' },
      mediaColumn: 'm',
    };

    expect(checkTable('q,a,m\r\n"x\r\ny",007,gs://b/1.JPG\r\n', mapping).canonical).toBe(
      '{"contents":[{"parts":[{"fileData":{"fileUri":"gs://b/1.JPG","mimeType":"image/jpeg"}},{"text":"Q: x\\ny"}],' +
        '"role":"user"}],"references":{"answer":"007"},"systemInstruction":{"parts":[{"text":"Be brief."}]}}\n',
    );
  });

  test('of a draw', () => {
    const table = `letter\n${[...'abcdefghijklmnopqrst'].join('\n')}\n`;
    const drawn = (more: object) =>
      checkTable(table, { prompt: '{{letter}}', ...more })
        .parsed.map(({ contents }) => contents[0]!.parts![0]!.text)
        .join('');

    expect(drawn({ limit: 5 })).toBe('bejmt');
    expect(drawn({ split: DatasetSplit.VALIDATION })).toBe('et');
    expect(drawn({ split: DatasetSplit.TRAINING, seed: 7, limit: 8, validationShare: 0.25 })).toBe('ehknpr');
  });
});

describe('files that mean the same', () => {
  const rows = [
    example('Größe 😀 "a/b"\n', {
      systemInstruction: { parts: [{ text: 'Hi' }] },
      references: { my_key: '1', b: '2' },
    }),
    withParts(filePart('gs://b/a.png'), { text: 'What is it?' }),
  ];
  const clean = jsonl(...rows);
  const reversed = (_key: string, value: any) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;

  test.each<[string, string | Buffer]>([
    ['a BOM', `\ufeff${clean}`],
    ['files with BOMs, joined', rows.map((row) => `\ufeff${JSON.stringify(row)}`).join('')],
    ['UTF-16', utf16(clean.replaceAll('\n', '\r\n'))],
    ['UTF-16 with no BOM', Buffer.from(clean, 'utf16le')],
    ['big-endian UTF-16', utf16(clean).swap16()],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['blank lines', `\n \t\n${clean.replaceAll('\n', '\n\n')}`],
    ['no final newline', clean.trimEnd()],
    ['spacing', clean.replaceAll('":', '" :\t')],
    ['key order', rows.map((row) => JSON.stringify(row, reversed)).join('\n')],
    ['escapes', clean.replace(/[^\n -~]/g, escape).replaceAll('/', '\\/')],
    ['snake_case', clean.replace(/(system|file|mime)([A-Z])/g, (_, a, b) => `${a}_${b.toLowerCase()}`)],
    ['role case', clean.replaceAll('"user"', '"User"')],
    ['no role', clean.replaceAll('"role":"user",', '')],
    ['a plain instruction', clean.replace('{"parts":[{"text":"Hi"}]}', '"Hi"')],
    ['one array', JSON.stringify(rows)],
    ['one pretty array', JSON.stringify(rows, undefined, 2)],
    ['pretty objects', rows.map((row) => JSON.stringify(row, undefined, 2)).join('\n')],
  ])('%s', (_name, content) => {
    expect(checkFile(content)).toMatchObject({ findings: [], examples: 2, sha256: checkFile(clean).sha256 });
  });

  test('and so do the same examples in code', () => {
    expect(check({ kind: 'examples', examples: rows }).sha256).toBe(checkFile(clean).sha256);
  });
});

test.each([
  ['Unicode form', example('e\u0301'), example('\u00e9')],
  ['line ending in a string', example('a\r\nb'), example('a\nb')],
  ['space', example('a '), example('a')],
  ['reference key', example('a', { references: { a_b: '' } }), example('a', { references: { aB: '' } })],
  ['part boundary', withParts({ text: 'a' }, { text: 'b' }), { contents: [turn('ab')] }],
])('another %s is another dataset', (_name, one, other) => {
  expect(checkFile(jsonl(one)).sha256).not.toBe(checkFile(jsonl(other)).sha256);
});

test('numbers keep their digits, with a note', () => {
  const result = checkFile(
    '{"contents":[{"parts":[{"text":"a"}]}],"references":{"x":0.10,"__proto__":12345678901234567891}}',
  );

  expect(result.canonical).toContain('"references":{"__proto__":"12345678901234567891","x":"0.10"}');
  expect(result.findings).toEqual([
    expect.objectContaining({ rule: 'dataset/reference-converted', severity: 'note' }),
  ]);
});
