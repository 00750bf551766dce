import type { Server } from '../../test/support/server.js'

/** The database servers of one lab. Each starts when it is first asked for. */
export class Servers {
  private readonly started: Promise<Server>[] = []
  private readonly shared = new Map<string, Promise<unknown>>()

  /** A superuser's URL. */
  postgres(): Promise<string> {
    return this.start('postgres', async () => (await import('../../test/support/postgres.js')).startPostgres())
  }

  mongodb(): Promise<string> {
    return this.start('mongodb', async () =>
      (await import('../../test/support/mongodb.js')).startMongo({ standalone: true }),
    )
  }

  /** Makes something that several scenarios share, the first time that it is named. */
  once<T>(name: string, make: () => Promise<T>): Promise<T> {
    if (!this.shared.has(name)) this.shared.set(name, make())
    return this.shared.get(name) as Promise<T>
  }

  async stop(): Promise<void> {
    await Promise.allSettled(this.started.map(async (server) => (await server).stop()))
  }

  private start(name: string, start: () => Promise<Server>): Promise<string> {
    return this.once(name, async () => {
      const server = start()
      this.started.push(server)
      return (await server).url
    })
  }
}
