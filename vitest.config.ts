import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import { configDefaults, defineConfig } from 'vitest/config'
import { hasPostgres } from './test/support/postgres.js'
import { IsolatedFirst, sharedForks } from './test/support/workers.js'

const common = {
  // Many tests start real processes, which a busy machine starts slowly.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  pool: sharedForks,
  isolate: false,
}
const POSTGRES_ONLY = 'src/store/postgres/*.test.ts'

const sqlite = {
  ...common,
  name: 'sqlite',
  include: ['{src,test,web}/**/*.test.ts'],
  exclude: [...configDefaults.exclude, POSTGRES_ONLY],
}

/** The suites that face the store, again, with `openMemory()` on a real server. */
const postgres = {
  ...common,
  name: 'postgres',
  globalSetup: 'test/support/shared-postgres.ts',
  // A PostgreSQL store's spool is in the data folder, which must not be the developer's own.
  env: { XDG_DATA_HOME: resolve('.scratch/data') },
  include: [
    POSTGRES_ONLY,
    'test/page/*.test.ts',
    'src/ledger/**/*.test.ts',
    'src/learners/failures/**/*.test.ts',
    'src/learners/{knowledge,reflexes}/*.test.ts',
    'src/learners/enforcement/{finish,conditions}.test.ts',
    'src/memory/maintenance/**/*.test.ts',
    'src/memory/scopes/merge.test.ts',
    'src/learners/knowledge/{forget,intake,repeats,review}/*.test.ts',
    'src/learners/reflexes/induction/*.test.ts',
    'src/learners/knowledge/{model/read-pending,recall/recall}.test.ts',
    'src/integrations/{skill/propose,transcripts/learn}.test.ts',
  ],
  // These test how errors and requests are read, which is the same on any store.
  exclude: [
    'src/learners/failures/{wordings,classify/classify,classify/fuzz,fix/safeguards}.test.ts',
    'src/learners/reflexes/induction/usage.test.ts',
  ],
}

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    // Many tests wait for a process, a lock or a timer, so two cores have room for three.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    sequence: { sequencer: IsolatedFirst },
    projects: (hasPostgres ? [sqlite, postgres] : [sqlite]).map((test) => ({ test })),
  },
})
