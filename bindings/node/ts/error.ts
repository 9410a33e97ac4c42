/** Something could not be done at all. A model's mistakes are replies instead. */
export class SkillbookError extends Error {
  override readonly name = "SkillbookError";
  /** A stable name for the kind of failure, such as `invalid-argument` or `unknown-key`. */
  readonly code: string;

  constructor(message: string, code: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
