/** What is wrong with an expression or a template. The message gives the cause and the cure. */
export class Fault extends Error {
  override readonly name: string = 'Fault';

  constructor(
    message: string,
    /** The line within the text, from 0. */
    public line?: number,
  ) {
    super(message);
  }
}

/** A stated limit was exceeded. */
export class LimitFault extends Fault {
  override readonly name = 'LimitFault';
}

/** What was written has a result in Jinja, but hardly the one that was meant. */
export class DoubtFault extends Fault {
  override readonly name = 'DoubtFault';
}

/** An aggregate of nothing was used. In a measure or a record, that makes the result missing. */
export class NothingFault extends Fault {
  override readonly name = 'NothingFault';
}
