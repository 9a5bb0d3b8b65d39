/** The API reference as Markdown, from the built declarations and their comments. */
import ts from 'typescript';

const KINDS: [string, ts.SymbolFlags][] = [
  ['class', ts.SymbolFlags.Class],
  ['function', ts.SymbolFlags.Function],
  ['enum', ts.SymbolFlags.Enum],
  ['interface', ts.SymbolFlags.Interface],
  ['type', ts.SymbolFlags.TypeAlias],
];

const inCell = (text: string): string => text.replace(/\s+/g, ' ').replaceAll('|', '\\|').trim();

function commentOf(node: ts.Node): string {
  const docs = ts.getJSDocCommentsAndTags(node).filter(ts.isJSDoc);
  const fallback = ts.getJSDocTags(node).find((tag) => tag.tagName.text === 'default');
  const value = ts.getTextOfJSDocComment(fallback?.comment);
  const text = docs.map((doc) => ts.getTextOfJSDocComment(doc.comment) ?? '').join(' ');
  return value
    ? `${text} Default: ${value.startsWith('- ') ? value.slice(2) : `\`${value}\``}.`.trim()
    : text;
}

function signatureOf(node: ts.Node): string {
  return node
    .getText()
    .replace(/\/\*\*.*?\*\//gs, '')
    .replace(/\b(readonly|export|declare) |;$/g, '');
}

function section(name: string, kind: string, node: ts.Declaration): string {
  const hasMembers =
    ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isEnumDeclaration(node);
  if (!hasMembers)
    return [`### ${name}`, `\`${signatureOf(node).replace(/\s+/g, ' ')}\``, commentOf(node)]
      .filter(Boolean)
      .join('\n\n');
  const heritage = ts.isEnumDeclaration(node)
    ? []
    : (node.heritageClauses ?? []).map((clause) => clause.getText());
  const rows = [...node.members]
    .filter((member) => !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private))
    .map((member) => `| \`${inCell(signatureOf(member))}\` | ${inCell(commentOf(member))} |`);
  const table = rows.length > 0 && ['| Member | Description |', '| --- | --- |', ...rows].join('\n');
  return [`### ${name}`, `\`${[kind, name, ...heritage].join(' ')}\``, commentOf(node), table]
    .filter(Boolean)
    .join('\n\n');
}

export function apiReference(entries: { name: string; file: string }[]): string {
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    { module: ts.ModuleKind.Node16 },
  );
  const checker = program.getTypeChecker();
  const modules = entries.map(({ name, file }) => {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!);
    const symbols = exported
      .map((symbol) => checker.getAliasedSymbol(symbol))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const groups = KINDS.map(([kind, flag]) => ({
      kind,
      members: symbols.filter((symbol) => symbol.flags & flag),
    })).filter(({ members }) => members.length > 0);
    const index = groups.map(
      ({ kind, members }) =>
        `- ${kind}: ${members.map((symbol) => `[${symbol.name}](#${symbol.name.toLowerCase()})`).join(', ')}`,
    );
    const sections = groups.flatMap(({ kind, members }) =>
      members.map((symbol) => section(symbol.name, kind, symbol.declarations![0]!)),
    );
    return [`## \`${name}\``, index.join('\n'), ...sections].join('\n\n');
  });
  return `${['# API reference', 'Generated from the source by `npm run api`.', ...modules].join('\n\n')}\n`;
}
