// Which questions are still to be answered. The address holds that, so a reload loses nothing.
/* exported practice */

/** A node has one question, so one bit for each says how far the reader has got. */
const practice = {
  /** @type {bigint | null} */
  answered: null, // null while practice is off

  /** @param {Question} question */
  pass(question) {
    this.answered = (this.answered ?? 0n) | (1n << BigInt(question.node));
  },

  /**
   * The first frame that may not be shown yet, if there is one.
   * @param {View} view
   */
  barrier(view) {
    const { answered } = this;
    if (answered === null) return undefined;
    const open = Object.entries(view.questions ?? {}).find(([, { node }]) => !((answered >> BigInt(node)) & 1n));
    return open && Number(open[0]);
  },
};
