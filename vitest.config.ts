import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    include: ['src/**/*.test.ts', 'test/*.test.ts'],
    // Many tests start real processes, which a busy machine starts slowly.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
