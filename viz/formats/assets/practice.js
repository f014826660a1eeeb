// Which questions are still to be answered. The address holds that, so a reload loses nothing.
/* exported practice */

/** Questions come in the order of the pass, so one number says how far the reader has got. */
const practice = {
  /** @type {number | null} */
  answeredUpTo: null, // null while practice is off

  /**
   * The first frame that may not be shown yet, if there is one.
   * @param {View} view
   */
  barrier(view) {
    const { answeredUpTo } = this;
    if (answeredUpTo === null) return undefined;
    return Object.keys(view.questions ?? {}).map(Number).find((frame) => (view.when?.[frame] ?? 0) > answeredUpTo);
  },
};
