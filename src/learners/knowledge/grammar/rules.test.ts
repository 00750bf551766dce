import { describe, expect, it } from 'vitest'
import { extractBindings } from './rules.js'

describe('extractBindings', () => {
  it.each([
    'Use pnpm, not npm.',
    'use pnpm not npm',
    'Always use `pnpm` instead of `npm`.',
    'Use **pnpm** (not npm) in this repo.',
    'We use pnpm here, never npm.',
    'pnpm, not npm',
    'Prefer pnpm over npm.',
    'Don’t use npm, use pnpm.',
    'Never use npm — use pnpm instead.',
    'Stop using npm. Use pnpm.',
    'Instead of npm, use pnpm.',
    'Use pnpm rather than npm because npm rewrites the lockfile.',
    'Use pnpm for package management, not npm.',
    'From now on, please use pnpm, not npm!',
    'We switched from npm to pnpm.',
  ])('finds the replacement in: %s', (text) => {
    expect(extractBindings(text)).toEqual([{ type: 'forbid', command: 'npm', instead: 'pnpm' }])
  })

  it.each([
    ['Never run git push --force.', ['git push --force']],
    ['Never force-push.', ['git push --force']],
    ['Do NOT run `terraform destroy`: it takes staging down.', ['terraform destroy']],
    ["don't ever run docker compose down -v, it wipes the volumes", ['docker compose down -v']],
    ['You must not run "rm -rf build" again.', ['rm -rf build']],
    ['Never run ./deploy.sh directly.', ['./deploy.sh']],
    ['Never run `frobnicate`.', ['frobnicate']],
    ['Never run make clean.', ['make clean']],
    ['Never run `git add .`', ['git add .']],
    ['Never run git reset --hard or git clean -fd.', ['git reset --hard', 'git clean -fd']],
    ['Avoid npm/yarn.', ['npm', 'yarn']],
    ['`git stash` is forbidden.', ['git stash']],
    ['Never pass --force to `helm upgrade`.', ['helm upgrade --force']],
    ['Never use --no-verify.', ['git commit --no-verify', 'git push --no-verify']],
  ])('forbids in: %s', (text, commands) => {
    expect(extractBindings(text)).toEqual(commands.map((command) => ({ type: 'forbid', command })))
  })

  it.each([
    'Always pass --locked to cargo build.',
    'Always pass the `--locked` flag when running `cargo build`.',
    'Always run cargo build with --locked, otherwise the lockfile drifts.',
    'Never run `cargo build` without `--locked`.',
    'cargo build needs --locked',
    'When you run cargo build, always add --locked.',
    'Use `cargo build --locked`, not `cargo build`.',
    'We compile with `cargo build`. Always pass `--locked`.',
  ])('requires the flag in: %s', (text) => {
    expect(extractBindings(text)).toEqual([{ type: 'require', command: 'cargo build', flag: '--locked' }])
  })

  it.each([
    'Always run npm test before git push.',
    'Run `npm test` before you run `git push`.',
    'npm test before git push',
    'Run npm test before git push or CI will reject it.',
    'Run npm test before pushing.',
    'Before every push, run `npm test`.',
    'Never push without running npm test first.',
    "Don't run git push until npm test passes.",
    'Only run `git push` after `npm test`.',
    '`npm test` must pass before `git push`.',
    'Always run npm test first, then git push.',
  ])('finds the order in: %s', (text) => {
    expect(extractBindings(text)).toEqual([{ type: 'order', first: 'npm test', before: 'git push' }])
  })

  it.each([
    'Never run `terraform apply` on Fridays.',
    'Never run `npm publish`. Unless I ask, of course.',
    'Never run `npm publish`, it is final, unless I ask.',
    "Don't run npm install while the server is up.",
    'On Windows, never run `make`.',
    'In CI: never run `npm install`.',
    'If the tree is dirty, never run `git pull`.',
    'Use bun for scripts, not node.',
    "Don't run npm test yet.",
  ])('leaves a conditional rule unbound: %s', (text) => {
    expect(extractBindings(text)).toEqual([])
  })

  it.each([
    'Use `const`, not `let`.',
    'Use tabs, not spaces.',
    'Never make assumptions.',
    "Don't go overboard.",
    'Use python, not bash.',
    'Never run migrations by hand.',
    'Should we use pnpm, not npm?',
    'I never run npm.',
    "Don't forget to run `npm test`.",
    'Never skip `npm test`.',
    'Always pass --verbose.',
    'Never run `git checkout <file>`.',
    'The README says "never run npm install".',
  ])('binds nothing in: %s', (text) => {
    expect(extractBindings(text)).toEqual([])
  })
})

it.each(["Never run `git commit`; if I ask, it's fine.", "Don't run `docker compose up`, it's already running."])(
  'binds nothing where a hold could go against the words: %s',
  (text) => {
    expect(extractBindings(text)).toEqual([])
  },
)
