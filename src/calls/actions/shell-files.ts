// The files that common programs read and change, as far as their arguments say.

import { posix } from 'node:path'
import { hasOption, operandValues, optionValues } from './arguments.js'
import { type FileUse, looksLikeFile, patchUses } from './file-change.js'
import { gitUses } from './git.js'
import type { Program } from './programs.js'
import { foundPaths } from './started.js'

/** `input` is the text that the program is given, if that is known. */
type Reader = (program: Program, operands: string[], input: string | undefined) => FileUse[]

const READERS: [names: string, Reader][] = [
  [
    'cat bat head tail less more nl tac xxd od strings base64 cut diff cmp Get-Content',
    (_, files) => each('read', files),
  ],
  ['grep egrep fgrep rg ag', search],
  ['sed gsed', (sed, operands) => filter(sed, operands, hasOption(sed, '--in-place'))],
  ['awk gawk', (awk, operands) => filter(awk, operands, optionValues(awk, '-i').includes('inplace'))],
  ['jq', (jq, operands) => filter(jq, hasOption(jq, '--arg', '--argjson') ? [] : operands, false)],
  [
    'yq',
    (yq, operands) => {
      const files = operands.slice(/^e(?:val)?$/.test(operands[0] ?? '') ? 2 : 1)
      return each(hasOption(yq, '--in-place') ? 'edit' : 'read', files.slice(-1))
    },
  ],
  [
    'perl ruby',
    (perl, files) => (hasOption(perl, '-i') ? each('edit', files.slice(hasOption(perl, '-e') ? 0 : 1)) : []),
  ],
  ['sort', (sort, files) => [...each('read', files), ...each('create', optionValues(sort, '--output'))]],
  ['tee sponge', (tee, files, text) => each(hasOption(tee, '--append') ? 'edit' : 'create', files, { text })],
  ['touch', (_, files) => each('create', files)],
  ['truncate', (_, files) => each('edit', files)],
  ['rm unlink shred trash', (rm, files) => each('delete', files, { recursive: hasOption(rm, '--recursive') })],
  ['rimraf Remove-Item del', (_, files) => each('delete', files, { recursive: true })],
  ['Set-Content Add-Content Out-File', (_, files) => each('edit', files.slice(0, 1))],
  ['cp install', (cp, operands) => (hasOption(cp, '--directory') ? [] : transfer(cp, operands, 'read'))],
  ['mv', (mv, operands) => transfer(mv, operands, 'delete')],
  ['rsync', (rsync, operands) => (operands.join().includes(':') ? [] : transfer(rsync, operands))],
  ['find', (find) => (hasOption(find, '-delete') ? each('delete', foundPaths([...find.args])) : [])],
  ['ln', (ln, operands) => transfer(ln, operands)],
  [
    'dd',
    (_, operands) => [...each('read', valuesAfter('if=', operands)), ...each('create', valuesAfter('of=', operands))],
  ],
  ['curl', (curl) => each('create', optionValues(curl, '--output'))],
  ['wget', (wget) => each('create', optionValues(wget, '--output-document'))],
  ['patch', (_, [file], input) => (file ? each('edit', [file]) : patchUses(input ?? ''))],
  ['apply_patch applypatch', (_, [patch], input) => patchUses(patch ?? input ?? '')],
  [
    'git',
    (git, [subcommand, ...rest], input) => (subcommand === 'mv' ? transfer(git, rest, 'delete') : gitUses(git, input)),
  ],
]

const READER_BY_NAME = new Map(READERS.flatMap(([names, read]) => names.split(' ').map((name) => [name, read])))

export function fileUsesOf(programs: Program[], input: string | undefined): FileUse[] {
  const [program, outer] = [programs.at(-1), programs.at(-2)]
  // Behind `xargs` it has more operands than it shows, and is read again with those.
  if (!program || programs.some(({ name }) => name === 'xargs') || hasOption(program, '--dry-run')) return []
  if (outer?.name === 'source' || outer?.name === '.') return each('read', [program.path])
  // BSD sed takes an empty word after -i, and `-` is the standard input.
  const operands = operandValues(program).filter((value) => value !== '' && value !== '-')
  return READER_BY_NAME.get(program.name)?.(program, operands, input) ?? []
}

/** A name with no extension may be a folder, and a search of a folder is no read of the files in it. */
function search(program: Program, operands: string[]): FileUse[] {
  const searchesFolders = !program.name.endsWith('grep') || hasOption(program, '--recursive')
  if (hasOption(program, '--files')) return []
  return filter(program, operands, false).filter(({ path }) => !searchesFolders || looksLikeFile(path))
}

/** The first operand is a script or a pattern, unless an option gives that. */
function filter(program: Program, operands: string[], inPlace: boolean): FileUse[] {
  const files = operands.slice(hasOption(program, '--expression', '--regexp', '--file') ? 0 : 1)
  return each(inPlace ? 'edit' : 'read', files)
}

/** Copies, moves or links. `fromKind` is what that does to each source. */
function transfer(program: Program, operands: string[], fromKind?: 'read' | 'delete'): FileUse[] {
  const [folder] = optionValues(program, '--target-directory')
  const target = folder ?? operands.at(-1)
  const sources = folder ? operands : operands.slice(0, -1)
  if (target === undefined || sources.length === 0) return []
  const intoFolder = folder !== undefined || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target)
  const created = intoFolder ? sources.map((source) => `${target}/${posix.basename(source)}`) : [target]
  const used = fromKind ? each(fromKind, sources, { recursive: fromKind === 'delete' }) : []
  return [...used, ...each('create', created)]
}

function valuesAfter(prefix: string, operands: string[]): string[] {
  return operands.filter((operand) => operand.startsWith(prefix)).map((operand) => operand.slice(prefix.length))
}

function each(kind: FileUse['kind'], paths: string[], more?: Partial<FileUse>): FileUse[] {
  return paths.map((path) => ({ kind, path, ...more }))
}
