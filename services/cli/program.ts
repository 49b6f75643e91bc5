import { Command, type Option } from 'commander';
import type { Murmur } from '../client/connect.js';
import { addPair, jsonFlag } from './flags.js';
import { print } from './output.js';
import { expectData } from './session.js';

/** `args` are the command's arguments, and then its flags. */
type Work<Args extends unknown[], T> = (murmur: Murmur, ...args: Args) => Promise<T>;

/** A command that is a client of the API. */
export class Program extends Command {
  private jsonOption: Option | null = jsonFlag();

  override createCommand(name?: string): Program {
    return new Program(name);
  }

  /** In place of the usual --json. */
  json(option: Option | null): this {
    this.jsonOption = option;
    return this;
  }

  /** A repeatable `key=value`. */
  pairs(flag: string, description: string): this {
    return this.option(`${flag} <key=value>`, `${description} (repeatable)`, addPair);
  }

  /** Connects for as long as the work takes. With `words`, it prints the result. */
  withMurmur<Args extends unknown[], T>(work: Work<Args, T>, words?: (result: T) => string): this {
    if (this.jsonOption) this.addOption(this.jsonOption);

    return this.action(async (...args: Args) => {
      const { connect } = await import('../client/connect.js');
      const murmur = await connect(process.env);
      try {
        const result = await work(murmur, ...args);
        if (words) print(this.opts(), result, words);
      } finally {
        await murmur.close();
      }
    });
  }

  /** For a command that works on sweeps that are there already. */
  withSweeps<Args extends unknown[], T>(work: Work<Args, T>, words?: (result: T) => string): this {
    return this.withMurmur((murmur, ...args: Args) => work(expectData(murmur), ...args), words);
  }
}
