'use strict';
/* exported Recording, hasLane */

// A recording as step_page.cpp packs it, and the questions that the page asks of it.

/**
 * @typedef {{number: number, bytes: number}} Type
 * @typedef {{step: number, lane: number}} StepLane
 * @typedef {{name: string, shared: boolean, address: string, bytes: number, cell: Type, columns: number}} Memory
 * @typedef {{caller: number, calledAt: number, scope: number, stackBytes: number}} Call
 * @typedef {{warp: number, barrier: boolean, lanes: number, line: number, call: number, scope: number, events: StepEvent[]}} Step
 * @typedef {{step: number, action: string, subject: number, lanes: number, values: number, call: number,
 *            offsets: number, bytes: number, unwritten: number, cost: number}} StepEvent
 * @typedef {{first: number, stackLimit: number, shape: number[], focus: ?StepLane, race: StepLane[],
 *            lines: {id: string, number: number}[], scopes: {parent: number, name: string, calledAt: number}[],
 *            variables: {name: string, typeName: string, type: Type, scope: number, hidden: string}[],
 *            arrays: Memory[]}} Lists
 * @typedef {{text: string, writer: ?StepLane, unwritten?: boolean}} Content
 *   `writer` is null for what came from outside the recording.
 */

/**
 * @param {number} lanes
 * @param {number} lane
 */
function hasLane(lanes, lane) {
  return (lanes >>> lane & 1) === 1;
}

/**
 * How many items come before the first that fails a test, in a list where none passes after that.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
function countWhile(items, passes) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1; else high = middle;
  }
  return low;
}

/**
 * @template K, V
 * @param {Map<K, V[]>} map
 * @param {K} key
 */
function listIn(map, key) {
  const list = map.get(key) || [];
  if (list.length === 0) map.set(key, list);
  return list;
}

/** One block's steps, with indices that find any value at any step at once. */
class Recording {
  /**
   * @param {Lists} lists
   * @param {string} packed
   */
  constructor(lists, packed) {
    const text = atob(packed);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
    let at = 0;
    const next = () => {
      let number = 0;
      for (let scale = 1; ; scale *= 128) {
        number += (bytes[at] & 127) * scale;
        if (bytes[at++] < 128) return number;
      }
    };
    const actions = ['set', 'carried', 'used', 'read', 'write', 'atomic', 'missed', 'shuffle'];
    /** @type {(step: number) => StepEvent} */
    const nextEvent = step => {
      const kind = next();
      const ifSo = (/** @type {boolean} */ present) => present ? next() : 0;
      const isAccess = kind >= 3 && kind <= 6;
      return {
        step, action: actions[kind], subject: next(), lanes: ~next(), values: ifSo(kind !== 2) - 1, call: ifSo(kind <= 2),
        offsets: ifSo(isAccess), bytes: ifSo(isAccess), unwritten: ifSo(isAccess), cost: ifSo(isAccess),
      };
    };
    const [calls, steps] = [next(), next(), next()];
    this.lists = lists;
    /** @type {Call[]} */
    this.calls = Array.from({length: calls}, () => ({caller: next() - 1, calledAt: next() - 1, scope: next(), stackBytes: next()}));
    /** @type {Step[]} */
    this.steps = Array.from({length: steps}, (_, step) => {
      const head = next();
      return {
        warp: head >> 1, barrier: head % 2 === 1, lanes: ~next(), line: next(), call: next(), scope: next(),
        events: Array.from({length: next()}, () => nextEvent(step)),
      };
    });
    this.rows = new DataView(bytes.buffer, at);

    /** @type {number[][]} */
    this.stepsOfWarp = Array.from({length: Math.ceil(lists.shape.reduce((a, b) => a * b) / 32)}, () => []);
    /** @type {Map<string, StepEvent[]>} By call and variable. */
    this.sets = new Map();
    /** @type {Map<number, {event: StepEvent, cells: number}[]>[]} For each array, by its runs of 32 cells. */
    this.touches = lists.arrays.map(() => new Map());
    /** @type {StepEvent[][]} */
    this.accesses = lists.arrays.map(() => []);
    this.steps.forEach((step, index) => {
      this.stepsOfWarp[step.warp].push(index);
      for (const event of step.events) {
        if (event.action === 'set' || event.action === 'carried') listIn(this.sets, `${event.call} ${event.subject}`).push(event);
        if (event.bytes !== 0 && event.action !== 'missed') this.addAccess(event);
      }
    });
  }

  /** @param {StepEvent} event */
  addAccess(event) {
    this.accesses[event.subject].push(event);
    const size = this.lists.arrays[event.subject].cell.bytes;
    let run = -1;
    let touch = {event, cells: 0};
    for (const offset of this.offsetsOf(event)) {
      for (let cell = Math.floor(offset / size); cell * size < offset + event.bytes; ++cell) {
        if (Math.floor(cell / 32) !== run) {
          run = Math.floor(cell / 32);
          listIn(this.touches[event.subject], run).push(touch = {event, cells: 0});
        }
        touch.cells |= 1 << cell % 32;
      }
    }
  }

  /**
   * Each lane's byte in the array, or NaN for a lane that takes no part.
   * @param {StepEvent} event
   */
  offsetsOf(event) {
    const head = this.rows.getUint8(event.offsets);
    const stored = (/** @type {number} */ nth) => this.rows.getUint32(event.offsets + 1 + 4 * nth, true);
    const offsets = new Array(32).fill(NaN);
    for (let lane = 0, nth = 0; lane < 32; ++lane) {
      if (!hasLane(event.lanes, lane)) continue;
      if (head % 128 === 8) offsets[lane] = Number(BigInt.asIntN(64, this.bitsOf(event.offsets, event.lanes, lane)));
      else offsets[lane] = head >= 128 ? (stored(0) + nth * stored(1)) % 2 ** 32 : stored(nth);
      ++nth;
    }
    return /** @type {number[]} */ (offsets);
  }

  /**
   * @param {number} row
   * @param {number} lanes
   * @param {number} lane
   */
  bitsOf(row, lanes, lane) {
    const head = this.rows.getUint8(row);
    const width = head % 128;
    const stored = (/** @type {number} */ nth) => {
      let bits = 0n;
      for (let i = width; i > 0; --i) bits = bits << 8n | BigInt(this.rows.getUint8(row + nth * width + i));
      return bits;
    };
    let nth = 0;
    for (let lower = 0; lower < lane; ++lower) nth += lanes >>> lower & 1;
    return head >= 128 ? BigInt.asUintN(8 * width, stored(0) + BigInt(nth) * stored(1)) : stored(nth);
  }

  /**
   * What an event gave one lane, or left in memory for it.
   * @param {StepEvent} event
   * @param {number} lane
   */
  textOf(event, lane) {
    if (event.values < 0) return '?';
    const bits = this.bitsOf(event.values, event.lanes, lane);
    if (event.action === 'shuffle') return String(bits);
    const type = event.bytes === 0 ? this.lists.variables[event.subject].type : this.lists.arrays[event.subject].cell;
    switch (['unknown', 'boolean', 'integer', 'natural', 'real', 'bfloat', 'pointer'][type.number]) {
      case 'boolean': return String(bits !== 0n);
      case 'integer': return String(BigInt.asIntN(8 * type.bytes, bits));
      case 'natural': return String(bits);
      case 'real': return Recording.realText(bits, type.bytes);
      case 'bfloat': return Recording.realText(bits << 16n, 4);
      case 'pointer': return this.pointerText(bits);
      default: return `0x${bits.toString(16)}`;
    }
  }

  /**
   * With the fewest digits that tell it from its neighbours.
   * @param {bigint} bits
   * @param {number} bytes
   */
  static realText(bits, bytes) {
    const view = new DataView(new ArrayBuffer(8));
    view.setBigUint64(0, bits, true);
    let value = bytes === 8 ? view.getFloat64(0, true) : view.getFloat32(0, true);
    if (bytes === 2) {
      const [exponent, fraction] = [Number(bits >> 10n & 31n), Number(bits & 1023n)];
      value = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
      if (exponent === 31) value = fraction === 0 ? Infinity : NaN;
      if (bits >> 15n !== 0n) value = -value;
    }
    if (!Number.isFinite(value)) return String(value).toLowerCase().replace('inity', '');
    for (let digits = 1; bytes < 8; ++digits) {
      const short = Number(value.toPrecision(digits));
      if (Math.fround(short) === value) return String(short);
    }
    return String(value);
  }

  /** @param {bigint} address */
  pointerText(address) {
    if (address === 0n) return 'null';
    if (address >> 56n === 1n) return '(local memory)';
    let text = `0x${address.toString(16)}`;
    let least = 2 ** 19;
    for (const array of this.lists.arrays) {
      const offset = Number(address - BigInt(array.address));
      const distance = Math.max(-offset, offset - array.bytes, 0);
      if (distance < least) [text, least] = [`&${Recording.elementText(array, offset)}`, distance];
    }
    return text;
  }

  /**
   * @param {Memory} array
   * @param {number} offset
   */
  static elementText(array, offset) {
    const index = offset / array.cell.bytes;
    if (array.shared && offset === 0 && array.bytes === array.cell.bytes) return array.name;
    if (!Number.isInteger(index)) return `${array.name}[byte ${offset}]`;
    return array.name + (array.columns === 0 ? `[${index}]` : `[${Math.trunc(index / array.columns)}][${index % array.columns}]`);
  }

  /**
   * A warp's latest step up to this one, as a place in its own list. It is -1 before its first.
   * @param {number} warp
   * @param {number} step
   */
  placeOf(warp, step) {
    return countWhile(this.stepsOfWarp[warp], own => own <= step) - 1;
  }

  /**
   * An array's latest access up to a step, or else its first.
   * @param {number} array
   * @param {number} step
   */
  lastAccess(array, step) {
    return this.accesses[array][Math.max(0, countWhile(this.accesses[array], event => event.step <= step) - 1)];
  }

  /**
   * What each lane's variable holds after a step, or null where it has not been set.
   * @param {number} call
   * @param {number} variable
   * @param {number} step
   */
  variableAt(call, variable, step) {
    const sets = this.sets.get(`${call} ${variable}`) || [];
    /** @type {(?Content)[]} */
    const contents = new Array(32).fill(null);
    for (let i = countWhile(sets, set => set.step <= step) - 1, missing = -1; i >= 0 && missing !== 0; --i) {
      const set = sets[i];
      for (let lane = 0; lane < 32 && (set.lanes & missing) !== 0; ++lane) {
        if (hasLane(set.lanes & missing, lane)) contents[lane] = {text: this.textOf(set, lane), writer: set.action === 'set' ? {step: set.step, lane} : null};
      }
      missing &= ~set.lanes;
    }
    return contents;
  }

  /**
   * What a run of 32 cells holds after a step, or null where this block has not seen that.
   * @param {number} array
   * @param {number} run
   * @param {number} step
   * @param {number} wanted A mask of the cells.
   */
  cellsAt(array, run, step, wanted = -1) {
    const memory = this.lists.arrays[array];
    const touches = this.touches[array].get(run) || [];
    const past = countWhile(touches, touch => touch.event.step <= step);
    /** @type {(?Content)[]} */
    const contents = new Array(32).fill(null);
    let missing = wanted;
    /** @type {(touch: {event: StepEvent, cells: number}, describe: (lane: number) => ?Content) => void} */
    const take = ({event, cells}, describe) => {
      if ((cells & missing) === 0) return;
      const offsets = this.offsetsOf(event);
      for (let cell = 0; cell < 32; ++cell) {
        const start = (32 * run + cell) * memory.cell.bytes;
        if (hasLane(cells & missing, cell)) contents[cell] = describe(offsets.findIndex(offset => offset < start + memory.cell.bytes && start < offset + event.bytes));
      }
      missing &= ~cells;
    };
    for (let i = past - 1; i >= 0 && missing !== 0; --i) {
      const {event} = touches[i];
      if (event.action !== 'read') take(touches[i], lane => ({text: this.textOf(event, lane), writer: {step: event.step, lane}}));
    }
    // A cell that the block has not written holds what its first access finds there.
    for (let i = 0; i < touches.length && missing !== 0; ++i) {
      const {event} = touches[i];
      take(touches[i], lane => {
        if (hasLane(event.unwritten, lane)) return {text: '', writer: null, unwritten: true};
        return event.action === 'read' ? {text: this.textOf(event, lane), writer: null} : null;
      });
    }
    const isFresh = memory.shared && this.lists.first === 0;
    return contents.map(content => content || (isFresh ? {text: '', writer: null, unwritten: true} : null));
  }

  /**
   * What one thread's step took in, each with the step that had written it.
   * @param {StepLane} who
   * @returns {(Content & {name: string})[]}
   */
  inputsOf({step, lane}) {
    const {events, warp, call} = this.steps[step];
    const shuffle = events.find(event => event.action === 'shuffle' && hasLane(event.lanes, lane));
    const lanes = new Set([lane, shuffle ? Number(this.textOf(shuffle, lane)) : lane]);
    const inputs = [];
    for (const event of events) {
      for (const from of event.action === 'used' ? lanes : []) {
        const before = hasLane(event.lanes, from) && this.variableAt(event.call, event.subject, step - 1)[from];
        const name = this.lists.variables[event.subject].name + (from === lane ? '' : ` of lane ${from}`);
        if (before) inputs.push({...before, name});
      }
      if ((event.action !== 'read' && event.action !== 'atomic') || !hasLane(event.lanes, lane)) continue;
      const array = this.lists.arrays[event.subject];
      const offset = this.offsetsOf(event)[lane];
      const cell = Math.floor(offset / array.cell.bytes);
      const before = this.cellsAt(event.subject, Math.floor(cell / 32), step - 1, 1 << cell % 32)[cell % 32];
      const text = event.action === 'read' ? this.textOf(event, lane) : before && before.text || '?';
      inputs.push({name: Recording.elementText(array, offset), text, writer: before && before.writer, unwritten: hasLane(event.unwritten, lane)});
    }
    // Arguments and results are no variables, so they lead to the step on the other side of the call.
    let place = this.placeOf(warp, step) - 1;
    while (place >= 0 && !hasLane(this.steps[this.stepsOfWarp[warp][place]].lanes, lane)) --place;
    const last = place < 0 ? -1 : this.stepsOfWarp[warp][place];
    if (last >= 0 && this.steps[last].call !== call) {
      const name = this.calls[call].caller === this.steps[last].call ? 'the arguments' : 'the result of the call';
      inputs.push({name, text: '', writer: {step: last, lane}});
    }
    return inputs;
  }
}
