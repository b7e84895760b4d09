// What routes.py sends, for the type check.

type Point = [number, number];
type Corners = Point[];

interface Picture {
  id: string;
  name: string;
  version: string;
}
interface Place extends Picture {
  previous: string;
  next: string;
  number: number;
  total: number;
}
interface Card extends Picture {
  text: string;
  read: boolean;
  done: boolean;
}
interface Guess {
  corners: Corners;
  text: string;
  confidence: number;
  doubts: number[];
}
interface Label {
  corners: Corners;
  text: string | null;
  skipped: boolean;
}
interface Line extends Label {
  guess: Guess | null;
}
interface Sheet extends Picture {
  size: Point;
  lines: Line[];
}
type Turn = [confidence: number, picture: string, corners: Corners];
interface Counts {
  accepted: number;
  pending: number;
  skipped: number;
  unread: number;
}
interface Model {
  id: string;
  name: string;
  alphabet: string;
  direction: "ltr" | "rtl";
}
interface Job {
  running: boolean;
  result: any;
  error: string | null;
}

interface Run {
  name: string;
  from: string;
  model: string;
  minutes: number;
  lines: { train: number; "kept-out": number };
  new_letters: string;
  command: string;
  status: "starting" | "training" | "quantizing" | "finished" | "stopped" | "failed";
  running: boolean;
  error: string | null;
  seconds_left: number;
  history: { minutes: number; cer: number; loss: number }[];
  skipped: number;
}

interface State {
  version: string;
  folder: string;
  is_samples: boolean;
  pictures: number;
  counts: Counts;
  problem_count: number;
  problems: string[];
  model: string;
  models: Model[];
  fields: number;
  has_regions: boolean;
  uses_regions: boolean;
  runs: Run[];
  can_train: boolean;
  least_lines: number;
  jobs: Record<string, Job | undefined>;
}

type FieldText =
  | "name"
  | "pattern"
  | "check"
  | "ink"
  | "unit"
  | "decimals"
  | "max_rise_a_minute"
  | "frames"
  | "min_confidence";
interface Field extends Record<FieldText, string> {
  was: string | null;
  region: Corners | false;
  range: string[];
  never_falls: boolean;
}
interface FieldsFile {
  revision: string;
  model: string | null;
  reference: string | null;
  reference_id: string | null;
  fields: Field[];
}
interface Value {
  value: string | null;
  is_number: boolean;
  text: string;
  confidence: number;
  status: string;
  region: Corners | null;
}
interface Row {
  id: string;
  name: string;
  time: number | null;
  values: Value[];
  error?: string;
}

interface Scores {
  lines: number;
  cer: number;
  exact: number;
}
type Pieces = [text: string, isWrong: boolean][];
interface Comparison {
  before: Scores;
  after: Scores;
  wrong: number;
  errors: { file: string; picture: string; label: string; before: Pieces; after: Pieces }[];
}

interface Board {
  board: string;

  fits: boolean;
  flash_bytes: number;
  flash_available: number;
  ram_bytes: number;
  ram_available: number;
  emulated: boolean;
  flashed: boolean;
}

/** What a screen is given. `signal` ends when the screen is left. */
interface Visit {
  root: HTMLElement;
  signal: AbortSignal;
  subject: string | undefined;
}
