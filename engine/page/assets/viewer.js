// Draws a scene from scene.cpp. Its axes run to the patient's left, back and top, and each view shows one block.

const MASK_COLOURS = [
  [255, 82, 82], [56, 189, 248], [250, 204, 21], [74, 222, 128], [232, 121, 249],
  [251, 146, 60], [129, 140, 248], [45, 212, 191], [244, 114, 182], [190, 242, 100],
];

/** Steps of the golden ratio, in whole numbers, give labels that follow one another hues that lie far apart. */
function labelColour(label) {
  const hue = (Math.imul(label, 0x9e3779b9) >>> 0) / 2 ** 32;
  const lowest = 20 + 40 * (label % 3);
  return [5, 3, 1].map((shift) => {
    const place = (shift + 6 * hue) % 6;
    return 255 - (255 - lowest) * Math.max(0, Math.min(place, 4 - place, 1));
  });
}

/** By the axis that is cut. As radiologists look: the patient's right is on the left. */
const PLANES = [
  { name: "sagittal", across: 1, down: 2, upwards: true, marks: { left: "A", right: "P", top: "S" } },
  { name: "coronal", across: 0, down: 2, upwards: true, marks: { left: "R", right: "L", top: "S" } },
  { name: "axial", across: 0, down: 1, upwards: false, marks: { left: "R", right: "L", top: "A" } },
];

async function unpack(text, cellBytes) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[cellBytes](await new Response(stream).arrayBuffer());
}

const unpackLayer = async (layer) =>
  ({ ...layer, blocks: await Promise.all(layer.data.map((text) => unpack(text, layer.labelBytes ?? 1))) });

/** One plane: a canvas in true proportions, its marks, and a slider if the block has more slices. */
class SliceView {
  constructor(viewer, { axis, block }, pixelsPerMm) {
    const { scene } = viewer;
    Object.assign(this, { viewer, axis, blockIndex: block, block: scene.blocks[block], plane: PLANES[axis] });
    const [width, height] = [this.plane.across, this.plane.down].map((k) =>
      Math.max(1, Math.round(scene.size[k] * scene.spacing[k] * pixelsPerMm)));
    this.canvas = html("canvas", { width, height, role: "img", "aria-label": `${this.plane.name} slice` });
    this.caption = html("figcaption");
    const marks = Object.entries(scene.anatomical ? this.plane.marks : {}).map(([side, letter]) =>
      html("span", { class: `side-mark ${side}` }, letter));
    const widest = `calc(${viewer.tallest} * ${width / viewer.tallestPixels})`;
    this.element = html("figure", { class: "view", style: `flex-grow: ${width}; max-width: ${widest}` },
      html("div", { class: "frame" }, this.canvas, marks), this.caption);
    if (this.block.cells[axis] > 1) this.makeMovable();
    this.canvas.addEventListener("pointermove", (event) => this.nameLabelsAt(event));
  }

  nameLabelsAt({ offsetX, offsetY }) {
    const { canvas } = this;
    const cell = this.columns[Math.floor((offsetX / canvas.clientWidth) * canvas.width)] +
      this.rows[Math.floor((offsetY / canvas.clientHeight) * canvas.height)];
    canvas.title = this.viewer.masks.filter(({ labelBytes, blocks }) => labelBytes && blocks[this.blockIndex][cell])
      .map(({ name, blocks }) => `${name}: ${blocks[this.blockIndex][cell]}`).join("\n");
  }

  makeMovable() {
    const { viewer, axis, canvas, plane } = this;
    const { step, cells } = this.block;
    const cutAt = (cell) => viewer.moveTo({ [axis]: cell * step[axis] });
    this.slider = html("input", {
      type: "range", min: 0, max: cells[axis] - 1, "aria-label": `${plane.name} slice`,
      oninput: () => cutAt(this.slider.valueAsNumber),
    });
    this.element.append(this.slider);
    this.element.classList.add("movable");
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      cutAt(this.slider.valueAsNumber - Math.sign(event.deltaY));
    }, { passive: false });
    const aim = (event) => {
      if (event.buttons !== 1) return;
      const down = event.offsetY / canvas.clientHeight;
      viewer.moveTo({
        [plane.across]: (event.offsetX / canvas.clientWidth) * viewer.scene.size[plane.across],
        [plane.down]: (plane.upwards ? 1 - down : down) * viewer.scene.size[plane.down],
      });
    };
    canvas.addEventListener("pointerdown", aim);
    canvas.addEventListener("pointermove", aim);
  }

  /** For each of so many pixels along axis k, the offset of its cell in the block. */
  offsets(k, pixels, reversed) {
    const { cells, step } = this.block;
    const stride = [1, cells[0], cells[0] * cells[1]][k];
    return Int32Array.from({ length: pixels }, (_, pixel) => {
      const share = (pixel + 0.5) / pixels;
      return stride * Math.floor(((reversed ? 1 - share : share) * this.viewer.scene.size[k]) / step[k]);
    });
  }

  draw() {
    const { viewer, axis, block, plane, canvas } = this;
    const { scene } = viewer;
    const cell = Math.floor((viewer.position[axis] - block.start[axis]) / block.step[axis]);
    const base = cell * [1, block.cells[0], block.cells[0] * block.cells[1]][axis];
    const columns = this.offsets(plane.across, canvas.width, false);
    const rows = this.offsets(plane.down, canvas.height, plane.upwards).map((offset) => offset + base);
    Object.assign(this, { columns, rows });
    const picture = new ImageData(canvas.width, canvas.height);
    this.paint(picture.data, columns, rows);
    canvas.getContext("2d").putImageData(picture, 0, 0);

    if (this.slider) this.slider.value = cell;
    const index = scene.flipped[axis] ? scene.size[axis] - 1 - viewer.position[axis] : viewer.position[axis];
    const place = scene.size[axis] > 1 ? `${"xyz"[scene.source[axis]]} = ${index}` : "";
    this.caption.textContent = [scene.anatomical ? plane.name : "", place].filter(Boolean).join(" \u00b7 ");
  }

  /** Where masks overlap, the smallest gives the fill, and all have their outline. */
  paint(pixels, columns, rows) {
    const { image, masks, settings } = this.viewer;
    const values = image.blocks[this.blockIndex];
    const channelStep = image.channels === 3 ? 1 : 0;
    const shown = masks.filter((mask) => !settings.hidden.has(mask.name)).sort((a, b) => a.cells - b.cells);
    const insides = shown.map((mask) => mask.blocks[this.blockIndex]);
    // An outline is as wide as a pixel of the screen, or it fades where the slice is shown small.
    const edge = Math.max(1, Math.round(columns.length / (this.canvas.clientWidth || Infinity)));
    for (let y = 0, out = 0; y < rows.length; y++) {
      const [above, row, below] = [rows[Math.max(y - edge, 0)], rows[y], rows[Math.min(y + edge, rows.length - 1)]];
      for (let x = 0; x < columns.length; x++, out += 4) {
        const column = columns[x];
        const left = columns[Math.max(x - edge, 0)];
        const right = columns[Math.min(x + edge, columns.length - 1)];
        let colour = null;
        let opacity = 0;
        for (let m = 0; m < insides.length && opacity < 0.9; m++) {
          const inside = insides[m];
          const label = inside[row + column];
          if (!label) continue;
          const isInner = inside[above + column] === label && inside[below + column] === label &&
            inside[row + left] === label && inside[row + right] === label;
          if (isInner && colour) continue;
          colour = shown[m].labelBytes ? labelColour(label) : shown[m].colour;
          opacity = isInner ? settings.fill : Math.max(0.9, settings.fill);
        }
        for (let channel = 0; channel < 3; channel++) {
          const value = values[(row + column) * image.channels + channel * channelStep];
          pixels[out + channel] = colour ? value + (colour[channel] - value) * opacity : value;
        }
        pixels[out + 3] = 255;
      }
    }
  }
}

class Viewer {
  /** `tallest` is the greatest height of a slice, as CSS. */
  constructor(element, tallest) {
    Object.assign(this, { element, tallest, turn: 0 });
    // These last from one case to the next.
    this.settings = { hidden: new Set(), fill: 0.25, colours: new Map() };
  }

  /** Shows the masks of one sweep point, on one of the grids. A later call wins over one that is still unpacking. */
  async show(whole, point = 0, notes = [], grid = 0) {
    const turn = ++this.turn;
    const scenes = [whole, ...whole.others ?? []];
    const scene = scenes[grid];
    const images = await Promise.all(scene.images.map(unpackLayer));
    const masks = await Promise.all(scene.masks.filter((mask) => mask.point === point).map(unpackLayer));
    if (turn !== this.turn) return;
    Object.assign(this, { scene, images, masks, image: images[0] });
    const noteElements = [...notes, ...scene.notes].map((note) => html("p", { class: "note" }, note));
    if (scenes.length > 1) {
      const names = scenes.map((one) => `${one.name ?? "no image"}, ${counted(one.masks.filter((mask) => mask.point === point).length, "layer")}`);
      const onchange = ({ target }) => this.show(whole, point, notes, Number(target.value));
      const select = Object.assign(html("select", { "aria-label": "Grid", onchange }, optionsOf(names)), { value: grid });
      noteElements.unshift(html("p", { class: "note" }, `There are ${scenes.length} grids. This is that of `, select));
    }
    if (!this.image) {
      setChildren(this.element, noteElements.length ? noteElements : [html("p", { class: "note" }, "No image to show.")]);
      return;
    }
    this.position = [...scene.position];
    this.prepareMasks();
    this.makeViews();
    const views = html("div", { class: "views" }, this.views.map((view) => view.element));
    setChildren(this.element, [views, this.controls(), ...noteElements]);
    this.draw();
  }

  prepareMasks() {
    const { colours } = this.settings;
    const names = new Set();
    for (const mask of this.masks) {
      const name = mask.name;
      for (let suffix = 2; names.has(mask.name); suffix++) mask.name = `${name} (${suffix})`;
      names.add(mask.name);
      mask.cells = 0;
      for (const block of mask.blocks) for (let i = 0; i < block.length; i++) if (block[i]) mask.cells++;
    }
    // Masks that are named after their case start again from the first colour.
    if (names.size > 0 && ![...names].some((name) => colours.has(name))) colours.clear();
    for (const mask of this.masks) {
      if (!colours.has(mask.name)) colours.set(mask.name, MASK_COLOURS[colours.size % MASK_COLOURS.length]);
      mask.colour = colours.get(mask.name);
    }
  }

  /** All views have one scale. */
  makeViews() {
    const { views, size, spacing, blocks } = this.scene;
    const extent = (side) => Math.max(...views.map(({ axis }) => size[PLANES[axis][side]] * spacing[PLANES[axis][side]]));
    const longestPixels = Math.max(views.length > 1 ? 500 : 1000, ...blocks[0].cells);
    const pixelsPerMm = longestPixels / Math.max(extent("across"), extent("down"));
    this.tallestPixels = extent("down") * pixelsPerMm;
    this.views = views.map((view) => new SliceView(this, view, pixelsPerMm));
  }

  controls() {
    const { settings } = this;
    const redrawAfter = (change) => (event) => {
      change(event.target);
      this.draw();
    };
    const controls = this.masks.map(({ name, colour, labelBytes }) => html("label", { class: "switch" },
      html("input", {
        type: "checkbox", checked: !settings.hidden.has(name), style: !labelBytes && `accent-color: rgb(${colour})`,
        onchange: redrawAfter(({ checked }) => settings.hidden[checked ? "delete" : "add"](name)),
      }), name));
    if (this.images.length > 1) {
      const onchange = redrawAfter(({ value }) => (this.image = this.images[value]));
      controls.unshift(html("select", { "aria-label": "Image", onchange }, optionsOf(this.images.map(({ name }) => name))));
    }
    if (this.masks.length > 0) {
      const oninput = redrawAfter(({ valueAsNumber }) => (settings.fill = valueAsNumber));
      controls.push(html("label", { class: "fill" }, "fill",
        html("input", { type: "range", min: 0, max: 1, step: 0.05, value: settings.fill, oninput })));
    }
    return html("div", { class: "controls" }, controls);
  }

  /** `places` has a voxel's place along some of the axes. */
  moveTo(places) {
    for (const [k, place] of Object.entries(places)) {
      this.position[k] = Math.min(Math.max(Math.floor(place), 0), this.scene.size[k] - 1);
    }
    for (const view of this.views) if (view.axis in places) view.draw();
  }

  draw() {
    for (const view of this.views) view.draw();
  }
}
