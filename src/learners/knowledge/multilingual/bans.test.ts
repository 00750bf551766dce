import { describe, expect, it } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'
import { extract } from '../extract/extract.js'
import { extractInstructions } from '../extract/instructions.js'

const bindingsIn = (markdown: string) =>
  extractInstructions(markdown, 'AGENTS.md').flatMap((item) => item.bindings ?? [])
const said = (text: string) => extract([{ role: 'user', text, session: 's' }])

describe('a ban in another language', () => {
  it.each([
    '禁止运行 `git stash`。',
    '请不要使用 git stash',
    '**重要**：嚴禁執行 `git stash`（會弄丟修改）',
    '`git stash` は絶対に実行しないでください。',
    'git stashは使用禁止',
    '`git stash` を使ってはいけません',
    '`git stash` 사용 금지',
    'git stash는 절대 실행하지 마세요.',
    "N'exécutez jamais `git stash`.",
    'Il est interdit de lancer git stash, car on perd du travail.',
    '¡Nunca ejecutes `git stash`!',
    'Está prohibido usar git stash.',
    'Führe niemals `git stash` aus.',
    'git stash darf nicht verwendet werden.',
  ])('is bound: %s', (rule) => {
    expect(bindingsIn(`- ${rule}\n`)).toEqual([{ type: 'forbid', command: 'git stash' }])
  })

  it.each([
    '用 pnpm 而不是 yarn',
    '别用 `yarn`，改用 `pnpm`。',
    'yarnの代わりにpnpmを使うこと',
    '`yarn` は使わず、`pnpm` を使う',
    '`yarn` は禁止です。代わりに `pnpm` を使ってください。',
    'yarn 대신 pnpm을 사용하세요',
    'pnpm만 사용한다. yarn 금지.',
    'Utilise pnpm, pas yarn.',
    'Au lieu de `yarn`, utilisez `pnpm`.',
    'Usa pnpm en lugar de yarn.',
    'No uses `yarn`; usa `pnpm`.',
    'Immer pnpm statt yarn verwenden.',
    'Nicht yarn, sondern pnpm.',
  ])('keeps what to use in its place: %s', (rule) => {
    expect(bindingsIn(`- ${rule}\n`)).toEqual([{ type: 'forbid', command: 'yarn', instead: 'pnpm' }])
  })

  it.each([
    ['不要手动修改 `api/gen/` 目录下的文件', 'Never edit `api/gen/`.'],
    ['api/schema.json は直接編集しない', 'Never edit `api/schema.json`.'],
    ['`api/schema.json` 직접 수정 금지', 'Never edit `api/schema.json`.'],
    ['Ne pas modifier `api/schema.json` à la main.', 'Never edit `api/schema.json`.'],
    ['No edites el archivo api/schema.json.', 'Never edit `api/schema.json`.'],
    ['`api/schema.json` nicht von Hand bearbeiten.', 'Never edit `api/schema.json`.'],
    ['mainへの直接プッシュは禁止', 'Never push to main.'],
    ['Nunca hagas push a `main`.', 'Never push to main.'],
    ['禁止强制推送', 'Never force-push.'],
    ['`.env` 커밋 금지', 'Never commit `.env`.'],
    ['Niemals `--no-verify` verwenden.', 'Never use `--no-verify`.'],
    ['bun/yarn 사용 금지', 'Never use bun or yarn.'],
    ['次のコマンドは実行しないこと：\n  - `git clean`\n  - git stash', 'Never run `git clean` or `git stash`.'],
  ])('%j means what %j does', (rule, english) => {
    expect(bindingsIn(`- ${english}\n`)).not.toEqual([])
    expect(bindingsIn(`- ${rule}\n`)).toEqual(bindingsIn(`- ${english}\n`))
  })

  it.each([
    '除非用户要求，不要运行 `git stash`',
    '在 CI 里不要使用 `git stash`',
    '`git stash` 不能运行',
    '`make test` 안 됨',
    'Ne lance pas docker compose localement',
    'No uses yarn con sudo',
    '不能不用 `git stash`',
    '不要只用 `git stash`',
    '不要修改 `package.json` 的 `version`',
    '本番では `git stash` を使わない',
    '`git stash` は禁止。ただし緊急時は除く。',
    '`git stash` を使わないといけない',
    '`git stash` は禁止ではない',
    '`pnpm` 以外は禁止',
    '`pnpm` は使わなくてもいい',
    '허락 없이 `git stash` 사용 금지',
    'Ne jamais lancer `git stash` sans demander.',
    'Le vendredi, ne lance pas `git stash`.',
    "`git stash` n'est pas interdit.",
    "N'oublie pas de lancer `git stash`.",
    'No uses `git stash`, salvo que te lo pida.',
    '`web/`: no uses yarn',
    'Usa pnpm y yarn está prohibido',
    'Kein yarn, pnpm verwenden',
    '`git stash` nicht immer verwenden',
    'Wenn Tests laufen:\n  - Niemals `git stash` verwenden',
    '禁止事项：\n  - 必须使用 pnpm',
  ])('is not guessed from: %j', (rule) => {
    expect(bindingsIn(`- ${rule}\n`)).toEqual([])
  })

  it('keeps a reason word for word', () => {
    const text = 'Ne lance pas `git stash`, parce que ça cache mes changements.'
    expect(said(text)).toMatchObject([
      { kind: 'lesson', text, consequence: 'parce que ça cache mes changements', evidence: [{ quote: text }] },
    ])
  })

  it.each(['不要运行 npm test', 'npm test は実行しないで', 'No ejecutes npm test', '为什么禁止 npm？'])(
    'is not learned from one request: %s',
    (text) => expect(said(text)).toEqual([]),
  )

  it('holds a call once it is remembered', async () => {
    const memory = await openMemory()
    await memory.remember({ text: 'make deploy は実行しないで' })
    const advice = await memory.check({ tool: 'Bash', input: { command: 'make deploy' }, session: 's' })
    expect(advice).toMatchObject({ action: 'hold', message: expect.stringContaining('make deploy は実行しないで') })
  })
})
