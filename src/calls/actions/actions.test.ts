import { expect, test } from 'vitest'
import { acceptRequest } from '../accept.js'
import { parseCall } from '../parse.js'
import { actionsOf, branchAfter } from './index.js'

const PATHS = { cwd: '/home/kim/shop', checkouts: ['/home/kim/shop'] }
const bash = (command, branch = 'main') => actionsOf({ tool: 'Bash', input: { command }, branch }, PATHS)
const files = (actions) => actions.flatMap((each) => ('path' in each ? `${each.kind} ${each.path}` : [])).join(', ')
const lastRun = (command, branch?) => bash(command, branch).findLast(({ kind, inner }) => kind === 'run' && !inner)
const DIFF =
  '--- a/src/a.ts\n+++ b/src/a.ts\n@@ -1 +1 @@\n-old\n+fresh\n--- a/b.ts\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone'
const PATCH =
  '*** Begin Patch\n*** Update File: a.ts\n@@\n kept\n-old\n+fresh\n*** Add File: b.ts\n+new\n*** Update File: c.ts\n*** Move to: d.ts\n*** Delete File: e.ts\n*** End Patch'
const PATCHED = 'edit a.ts, create b.ts, delete c.ts, create d.ts, delete e.ts'

test.each([
  ['echo a > x.txt; echo b >> y.txt; make 2> err.log >/dev/null 2>&1', 'create x.txt, edit y.txt, create err.log'],
  ['{ echo a; } > out.txt', 'create out.txt'],
  ['echo a | sudo tee -a /etc/hosts', 'edit /etc/hosts'],
  ["sed -i.bak 's/a/b/' a.ts; sed -i '' -e s/a/b/ b.ts; sed -Ei s/a/b/ c.ts", 'edit a.ts, edit b.ts, edit c.ts'],
  ["sed -n '1,5p' a.ts; awk -F, '{print}' b.csv; jq -r .name c.json", 'read a.ts, read b.csv, read c.json'],
  ["perl -0pi -e 's/a/b/' a.pl; perl -ne print b.pl", 'edit a.pl'],
  ['cp a.ts b.ts; cp c.ts lib/', 'read a.ts, create b.ts, read c.ts, create lib/c.ts'],
  ['mv a.ts b.ts; git mv c.ts d.ts', 'delete a.ts, create b.ts, delete c.ts, create d.ts'],
  ['rm -f a.ts src/{b,c}.ts; touch -d now d.ts', 'delete a.ts, delete src/b.ts, delete src/c.ts, create d.ts'],
  ['git rm a.ts; git rm --cached b.ts; git rm -n c.ts', 'delete a.ts'],
  ['git add a.ts web && git commit -m "b.ts" c.ts', 'commit a.ts, commit web, commit c.ts'],
  ['head -n 3 a.md; tail -5 b.md; source .env; wc -l < c.md', 'read a.md, read b.md, read .env, read c.md'],
  ['grep -n key .env; grep -r key src; rg key secrets; rg -g "*.ts" a.b c.ts', 'read .env, read c.ts'],
  ['export $(cat .env | xargs)', 'read .env'],
  ['ls secrets; echo cat .env; git log -- a.ts; rm --help', ''],
  ['cd web && rm a.ts; (cd ../api; rm b.ts); rm c.ts', 'delete web/a.ts, delete api/b.ts, delete web/c.ts'],
  ['pushd web; popd; rm a.ts; git -C api add b.ts; rm ~/shop/c.ts', 'delete a.ts, commit api/b.ts, delete c.ts'],
  ['rm $DIR/a.ts "gen/$name.ts"; cd "$X"; rm b.ts /tmp/c', 'delete gen/….ts, delete /tmp/c'],
  [`f=a.ts; rm "$f"; for n in b c; do rm gen/\${n}.ts; done`, 'delete a.ts, delete gen/b.ts, delete gen/c.ts'],
  ['cd web; rm "$(git rev-parse --show-toplevel)/a.ts"', 'delete a.ts'],
  ["find gen -name '*.ts' -exec sed -i s/a/b/ {} +; find tmp -delete", 'edit gen/*.ts, delete tmp/…'],
  ["find gen -name '*.ts' | xargs rm; git ls-files | xargs -I{} cp {} {}.bak", 'delete gen/*.ts'],
  ["find . -name '*.ts' -not -path './gen/*' -delete", ''],
  ['bash -c "cd web && rm a.ts"; bash <<EOF\nrm b.ts\nEOF', 'delete web/a.ts, delete b.ts'],
  [`git apply <<'EOF'\n${DIFF}\nEOF`, 'edit src/a.ts, delete b.ts'],
  [`patch -p1 <<'EOF'\n${DIFF}\nEOF`, 'edit src/a.ts, delete b.ts'],
  [`git apply --check <<'EOF'\n${DIFF}\nEOF`, ''],
  [`apply_patch <<'EOF'\n${PATCH}\nEOF`, PATCHED],
])('the files of %j are found, in the stored call too', (command, expected) => {
  expect(files(bash(command))).toBe(expected)
  const stored = acceptRequest({ tool: 'Bash', input: { command } })
  expect(files(actionsOf(stored, PATHS))).toBe(expected)
  expect(JSON.stringify(stored)).not.toContain('fresh')
  expect(acceptRequest(stored)).toEqual(stored)
})

test.each([
  ['Read', { file_path: '/home/kim/shop/a.ts' }, 'read a.ts'],
  ['Write', { file_path: '/tmp/a.ts', content: 'x' }, 'create /tmp/a.ts', 'x'],
  ['Edit', { file_path: 'a.ts', old_string: 'one\ntwo', new_string: '  one\nnew\ntwo' }, 'edit a.ts', 'new'],
  [
    'MultiEdit',
    {
      file_path: 'a.ts',
      edits: [
        { old_string: 'a', new_string: 'b' },
        { old_string: 'c', new_string: 'd' },
      ],
    },
    'edit a.ts',
    'b\nd',
  ],
  ['NotebookEdit', { notebook_path: 'a.ipynb', new_source: 'x' }, 'edit a.ipynb', 'x'],
  ['Grep', { pattern: 'key', path: '.env' }, 'read .env'],
  ['Grep', { pattern: 'key', path: 'secrets' }, ''],
  ['Glob', { pattern: '*', path: 'secrets' }, ''],
  ['apply_patch', { command: PATCH }, PATCHED, 'fresh'],
  ['apply_patch', { patch: DIFF }, 'edit src/a.ts, delete b.ts', 'fresh'],
  ['patch', { patchText: PATCH }, PATCHED, 'fresh'],
  ['shell', { command: ['apply_patch', PATCH] }, PATCHED, 'fresh'],
  ['exec_command', { cmd: 'rm a.ts', workdir: 'web' }, 'delete web/a.ts'],
  ['replace', { file_path: 'a.ts', old_string: '', new_string: 'x' }, 'create a.ts', 'x'],
  ['read_many_files', { paths: ['a.ts', 'b.ts'] }, 'read a.ts, read b.ts'],
  ['list_directory', { dir_path: 'secrets' }, ''],
  ['edit_file', { target_file: 'a.ts', code_edit: 'x' }, 'edit a.ts', 'x'],
  ['search_replace', { file_path: 'a.ts', old_string: 'a', new_string: 'b' }, 'edit a.ts', 'b'],
  ['delete_file', { target_file: 'a.ts' }, 'delete a.ts'],
  ['edit', { filePath: 'a.ts', oldString: 'a', newString: 'b' }, 'edit a.ts', 'b'],
  ['str_replace_editor', { command: 'view', path: 'a.ts' }, 'read a.ts'],
  ['mcp__fs__edit_file', { path: 'a.ts', edits: [{ oldText: 'a', newText: 'b' }] }, 'edit a.ts', 'b'],
  ['mcp__fs__edit_file', { path: 'a.ts', edits: [{ oldText: 'a', newText: 'b' }], dryRun: true }, ''],
  ['mcp__fs__move_file', { source: 'a.ts', destination: 'b.ts' }, 'delete a.ts, create b.ts'],
  ['mcp__editor__read_text_file', { path: 'a.ts' }, 'read a.ts'],
  ['mcp__github__create_or_update_file', { repo: 'other', path: 'a.ts', content: 'x' }, ''],
])('%s with %j', (tool, input, expected, added?) => {
  const [raw, stored] = [{ tool, input }, acceptRequest({ tool, input })].map((call) => actionsOf(call, PATHS))
  expect([files(raw), files(stored)]).toEqual([expected, expected])
  const textOf = (actions) => actions.find((each) => 'path' in each)?.text
  expect([textOf(raw), textOf(stored)]).toEqual([added, undefined])
})

test.each([
  ["cat > a.ts <<'EOF'\nlet $a\nEOF", 'let $a\n'],
  ['cat <<EOF | tee a.ts\nlet a\nEOF', 'let a\n'],
  ['cat > a.ts <<EOF\nlet $a\nEOF', undefined],
  ['echo -e "a\\nb" --c >> a.ts', 'a\nb --c'],
  ["printf '%s\\n' a b > a.ts", 'a\nb\n'],
  ['make > a.ts', undefined],
  ['sed -i s/a/b/ a.ts', undefined],
])('%j adds %j', (command, text) => {
  expect(bash(command).find((each) => 'path' in each).text).toBe(text)
})

test.each([
  ['git commit -am "fix: a" -m b', 'fix: a\n\nb'],
  ['git commit --message=a --trailer Refs=7', 'a\n\nRefs: 7'],
  ['git commit -m"a b"', 'a b'],
  ["git commit -F - <<'EOF'\na\n\nb\nEOF", 'a\n\nb\n'],
  [`git commit -m "$(cat <<'EOF'\nit's (a)\n\n$b\nEOF\n)"`, "it's (a)\n\n$b"],
  ['echo a > /tmp/m && git commit -F /tmp/m', 'a'],
  ['git commit -F notes.txt', undefined],
  ['git commit --amend --no-edit', undefined],
  ['git commit -m "$(date)"', undefined],
  ['gh pr create -t a --body b', 'a\n\nb'],
  ['gh pr create --fill', undefined],
  ['make lint 2>&1', 'make lint 2>& 1'],
])('the text of %j is %j', (command, text) => {
  expect(lastRun(command).text).toBe(text)
})

test('a message does not lengthen the words', () => {
  expect(lastRun(`git commit -m "fix: a\n\n${'body '.repeat(999)}" -n`).words).toEqual([
    'git',
    'commit',
    '-m',
    'fix: a …',
    '-n',
  ])
})

test.each([
  ['a && b && c', [0, 1]],
  ['a; c', []],
  ['a\nc', []],
  ['a || c', []],
  ['a || b && c', []],
  ['a & c', []],
  ['! a && c', []],
  ['a | tail && c', [1]],
  ['set -o pipefail; a | tail && c', [1, 2]],
  ['set -e; a; b | tail; c', [0, 1, 3]],
  ['set -e; a && b; c', [0, 2]],
  ['(a; b) && c', [1]],
  ['a && (b; c)', [0]],
  ['a || exit 1; c', [0]],
  ['a || { echo no; exit 1; }\nc', [0]],
  ['if a; then c; fi', [0]],
  ['if a; then b; else c; fi', []],
  ['x; bash -c "a && b" && c', [1, 2]],
  ['a && bash -c "b; c"', [0]],
])('in %j the last command waits for %j', (command, steps) => {
  const { step, waitsFor = [] } = lastRun(command)
  expect(waitsFor).toEqual(steps)
  expect(parseCall({ tool: 'Bash', input: { command } }, PATHS).steps[step].words).toEqual(['c'])
})

test.each([
  ['git push', ['dev']],
  ['git push -u origin HEAD', ['dev']],
  ['git push origin "$(git branch --show-current)"', ['dev']],
  ['git push origin HEAD:main', ['main']],
  ['git push origin x:refs/heads/main +y main:z', ['main', 'y', 'z']],
  ['git push --tags', [undefined]],
  ['git push origin v1.2.0', [undefined]],
  ['git push origin "$B"', [undefined]],
  ['git checkout -b a main', ['a']],
  ['git switch -c a', ['a']],
  ['git branch a', ['a']],
  ['git branch --list a', ['dev']],
  ['git switch main && cd web && git commit', ['main']],
  ['git checkout main -- a.ts && git commit', ['dev']],
  ['git checkout - && git commit', [undefined]],
  ['git -C ../other push', [undefined]],
  ['cd .worktrees/fix && git push', [undefined]],
  ['git -C .worktrees/fix push origin main', ['main']],
  ['(cd ../other && git switch main); git push', ['dev']],
])('on dev, %j is about %j', (command, branches) => {
  const actions = bash(command, 'dev').filter(({ kind, inner }) => kind === 'run' && !inner)
  expect(actions.filter(({ step }) => step === actions.at(-1).step).map(({ branch }) => branch)).toEqual(branches)
})

test('a call tells which branch it leaves checked out', () => {
  const commands = ['git switch a && git checkout -b b', 'git branch a', 'git checkout .', 'gh pr checkout 7']
  expect(commands.map((command) => branchAfter(bash(command)))).toEqual(['b', undefined, undefined, ''])
  const others = ['git rebase main', 'git rebase main a', 'git stash branch a', 'gh issue develop 7 --checkout']
  expect(others.map((command) => branchAfter(bash(command)))).toEqual([undefined, '', '', ''])
})

test('a request for help does nothing', () => {
  const asksHelp = (command) => bash(command).map((action) => action.asksHelp === true)
  expect(asksHelp('rm a --help; npm publish -h; yarn -v; python --version')).toEqual([true, true, true, true])
  expect(asksHelp('pytest -v; psql -h db; npm i a --version')).toEqual([false, false, false])
})

test('no input makes it throw, or gives actions without bound', () => {
  const loops = `${'for a in {1,2,3,4}{1,2,3,4}; do '.repeat(9)}rm $a{a,b}{a,b}{a,b}; ${'done; '.repeat(9)}`
  const doubling = `a='x x'; ${'a="$a $a"; '.repeat(50)}rm ${'$a '.repeat(999)}`
  const nested = `${'eval '.repeat(500)}ls`
  for (const command of ['', '"', 'a | | b', '$('.repeat(999)]) expect(bash(command)).toEqual([])
  for (const command of [loops, doubling, nested, `rm ${'a '.repeat(999)}`.concat('\n').repeat(3)]) {
    const actions = bash(`${command}\ngit push`)
    expect(actions.length).toBeLessThan(500)
    expect(actions.at(-1).words).toEqual(['git', 'push'])
  }
  for (const input of [undefined, null, 7, 'text', [], { path: 7, edits: [null] }, { constructor: 1 }])
    expect(actionsOf({ tool: 'edit_file', input }, PATHS)).toMatchObject([{ kind: 'tool', step: 0 }])
})
