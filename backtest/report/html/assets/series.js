// Unpacks the columns of chart_data.cpp, and thins them to what a chart has room for.
'use strict';

async function unpack(text, NumberArray = Float32Array) {
  const letters = atob(text);
  const packed = new Uint8Array(letters.length);
  for (let index = 0; index < packed.length; ++index) packed[index] = letters.charCodeAt(index);
  const inflated = new Response(packed).body.pipeThrough(new DecompressionStream('deflate'));
  const planes = new Uint8Array(await new Response(inflated).arrayBuffer());

  const width = NumberArray.BYTES_PER_ELEMENT;
  const count = planes.length / width;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < width; ++plane) {
    let byte = 0;
    for (let index = 0; index < count; ++index) {
      byte = (byte + planes[plane * count + index]) & 255;
      bytes[index * width + plane] = byte;
    }
  }
  return new NumberArray(bytes.buffer);
}

/** The first index at or after `time`, or the length. */
function indexFrom(times, time) {
  let low = 0;
  let high = times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Groups the rows in the range into at most about `most` buckets, each {first, end, time}. */
function bucketsOf(times, [from, to], most) {
  const start = Math.max(indexFrom(times, from) - 1, 0);
  const stop = Math.min(indexFrom(times, to) + 1, times.length);
  const size = Math.max(Math.ceil((stop - start) / most), 1);
  const buckets = [];
  // Buckets start at multiples of their size, so that panning does not make them flicker.
  for (let first = start - (start % size); first < stop; first += size) {
    const end = Math.min(first + size, times.length);
    buckets.push({first, end, time: times[(first + end - 1) >> 1]});
  }
  return buckets;
}

/** The ways to combine a bucket's rows into one value. */
const keep = {first: (kept) => kept, last: (kept, next) => next, least: Math.min, most: Math.max};

/** Combines the values in a bucket into one, which is NaN if none of them is finite. */
function thin(values, {first, end}, combine) {
  let kept = NaN;
  for (let index = first; index < end; ++index) {
    const value = values[index];
    if (Number.isFinite(value)) kept = Number.isNaN(kept) ? value : combine(kept, value);
  }
  return kept;
}
