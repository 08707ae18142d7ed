// Writes vectors.json: made-up data, encoded and decoded again by meshoptimizer.
//
//	npm install --no-save meshoptimizer@1.3.0 && node make_vectors.mjs > vectors.json

import { MeshoptDecoder as decoder, MeshoptEncoder as encoder } from 'meshoptimizer';

await Promise.all([encoder.ready, decoder.ready]);

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const below = (n) => Math.floor(random() * n);
const bytesOf = (array) => new Uint8Array(array.buffer);
const vectors = [];

function add(name, encoded, count, stride, mode, filter = 'NONE') {
	const decoded = new Uint8Array(count * stride);
	decoder.decodeGltfBuffer(decoded, count, stride, encoded, mode, filter);
	const text = (bytes) => Buffer.from(bytes).toString('base64');
	vectors.push({ name, mode, filter, stride, encoded: text(encoded), decoded: text(decoded) });
}

// Each word of a vertex suits another control, group width or kind of delta.
const words = [
	(i) => (i >> 3) + (below(3) << 8) + (below(7) << 16) + (below(256) << 24),
	(i) => ((i * 300 + below(40)) & 0xffff) + (((60000 - i * 517) & 0xffff) << 16),
	() => (below(256) << 5) | 0x40000000,
	(i) => (i % 64 < 32 ? below(256) : 7) + (below(20) == 0 ? below(256) << 8 : 0),
];
for (const version of [0, 1]) {
	for (const [count, width] of [[1, 1], [275, 4], [35, 64]]) {
		const data = Uint32Array.from({ length: count * width }, (_, n) => (n % width < 4 ? words[n % width](Math.floor(n / width)) : 0));
		const encoded = encoder.encodeVertexBufferLevel(bytesOf(data), count, 4 * width, 3, version);
		add(`version ${version}, ${count} of ${4 * width} bytes`, encoded, count, 4 * width, 'ATTRIBUTES');
	}
}

// A grid in the order of first use, twice so that the numbering restarts, and then scattered triangles.
const grid = [];
for (let cell = 0; cell < 25; cell++) {
	const v = cell + Math.floor(cell / 5);
	grid.push(v, v + 6, v + 1, v + 1, v + 6, v + 7);
}
const ordered = Uint32Array.from(grid);
encoder.reorderMesh(ordered, true, false);
const scattered = Array.from({ length: 120 }, (_, i) => (i < 90 ? below(24) : below(60000)));
const indices = [...ordered, ...ordered, ...grid.map((v) => 100 + v), ...grid.map((v) => 300 - v), ...scattered];
for (const Type of [Uint16Array, Uint32Array]) {
	for (const mode of ['TRIANGLES', 'INDICES']) {
		const stride = Type.BYTES_PER_ELEMENT;
		add(`${mode} of ${stride} bytes`, encoder.encodeGltfBuffer(bytesOf(Type.from(indices)), indices.length, stride, mode), indices.length, stride, mode);
	}
}

const count = 40;
const rows = (make) => Float32Array.from(Array.from({ length: count }, make).flat());
function unit(width) {
	const v = Array.from({ length: width }, () => 2 * random() - 1);
	return v.map((x) => x / Math.hypot(...v));
}
function addFiltered(filter, encode, values, stride, bits) {
	const encoded = encoder.encodeGltfBuffer(encode(values, count, stride, bits), count, stride, 'ATTRIBUTES', 1);
	add(`${filter} of ${bits} bits`, encoded, count, stride, 'ATTRIBUTES', filter);
}
for (const [stride, bits] of [[4, 6], [4, 8], [8, 12], [8, 16]]) {
	addFiltered('OCTAHEDRAL', encoder.encodeFilterOct, rows(() => [...unit(3), 2 * below(2) - 1]), stride, bits);
	addFiltered('QUATERNION', encoder.encodeFilterQuat, rows(() => unit(4)), 8, bits);
	addFiltered('EXPONENTIAL', encoder.encodeFilterExp, rows(() => unit(2).map((x) => x * 10 ** (below(12) - 6))), 8, bits);
	addFiltered('COLOR', encoder.encodeFilterColor, rows(() => [random(), random(), random(), random()]), stride, bits);
}

console.log(`[\n${vectors.map((v) => JSON.stringify(v)).join(',\n')}\n]`);
