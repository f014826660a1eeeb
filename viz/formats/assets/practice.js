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
   * Whether a view, or any group in it, still has a question.
   * @param {View[]} views
   * @param {number | undefined} index
   * @returns {boolean}
   */
  hasMore(views, index) {
    const view = views[index ?? -1];
    return Boolean(view) && (this.barrier(view) !== undefined || Object.values(view.inside ?? {}).some((inner) => this.hasMore(views, inner)));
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
