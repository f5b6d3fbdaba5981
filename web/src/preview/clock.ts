/** The preview's time, in seconds. */
export class Clock {
  #playing: boolean;
  #time = 0;
  #since = performance.now();

  constructor(playing: boolean) {
    this.#playing = playing;
  }

  get time(): number {
    return this.#time + (this.#playing ? (performance.now() - this.#since) / 1000 : 0);
  }

  set time(time: number) {
    this.#time = time;
    this.#since = performance.now();
  }

  get playing(): boolean {
    return this.#playing;
  }

  set playing(playing: boolean) {
    const { time } = this;
    this.#playing = playing;
    this.time = time;
  }
}
