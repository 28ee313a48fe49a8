const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** Words that may come, go or move without changing what is asked. */
export const FILLER = words(`
  a an the is are am be do does can could would i it its that which what there please kindly
`);

/** These open a question that takes a yes or no, and then they tell: "can I" is not "do I", nor "what can I". */
export const AUXILIARIES = words('is are am do does can could would');

/** Words that an embedding hardly tells from their opposite, or from their absence. Two questions must share them all. */
export const LANDMARKS = words(`
  not no never none nobody nothing neither nor without except unless only instead cannot avoid stop prevent
  nicht kein keine keinen ohne nie pas sans jamais sin nunca non senza não sem niet geen zonder
  was were did had will should must may might used
  who whom whose when where why how if or but than because
  he she him her his hers you your we our they their
  to in at of for and from by into onto on off up down out over under above below before after since until between against versus vs
  inside outside left right top bottom front back north south east west
  all every each any some both few many much more less fewer most least too very same other another
  always often rarely sometimes once twice again already yet still now today tomorrow yesterday tonight ago
  zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty seventy eighty
  ninety hundred thousand million billion trillion half quarter dozen double triple
  first second third fourth fifth sixth seventh eighth ninth tenth last next previous
  monday tuesday wednesday thursday friday saturday sunday morning evening night minute hour day week month year
  min max minimum maximum plus minus times add remove delete open close start end begin finish push pull read write
  get set send receive buy sell win lose rise fall raise lower upper allow deny block accept reject show hide
  true false yes good bad better worse best worst pro con positive negative odd even
  big small large long short high low fast slow hot cold old new young early late easy hard cheap expensive light dark
  strong weak heavy public private male female man woman men women boy girl
  explain define list describe compare prove
`);

/** The same for "larger" and "largest". */
export const GRADED = /^(?:\w{3,}est|(?:bigg|small|larg|long|short|high|fast|slow|old|new|young|earli|lat|cheap)er)$/;

/** Each stands for the first of its group. An embedding puts these no closer than it puts opposites. */
export const SYNONYMS: ReadonlyMap<string, string> = new Map(
  `make create, fix repair, combine merge, start begin, big large, buy purchase, calculate compute, choose pick,
  change modify alter, show display, quick fast, movie film, car automobile, folder directory, image picture,
  color colour, center centre, meter metre, gray grey, behavior behaviour, favorite favourite, tire tyre`
    .split(',')
    .flatMap((group) => {
      const [first = '', ...others] = words(group);
      return others.map((other) => [other, first] as const);
    }),
);

/** Ways into a question that say nothing about it. */
export const LEAD_IN =
  /^(?:(?:please|hi|hello|hey|(?:can|could|would) you|do you know|(?:tell|give) me|i(?: would|'d) like to know)[ ,]+)+/i;

/** The lists above are English, so in any other language no word may differ. */
export const ENGLISH = /\b(?:the|what|which|how|why|who|where|when|with|does|my|this|that|from)\b/i;
