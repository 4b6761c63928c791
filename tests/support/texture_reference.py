"""SFTA and GLCM in plain numpy and scikit-image, step by step from their definitions: the oracle and the peer."""

import math

import numpy as np
from skimage.feature import graycomatrix


def otsu_levels(grey):
    histogram, levels = np.bincount(grey.ravel(), minlength=256), np.zeros(8)

    def split(low, high, first, last):
        if last < first or low >= high:
            return
        counts = histogram[math.ceil(low) - 1 : math.ceil(high)].astype(float)
        below, moment = np.cumsum(counts), np.cumsum(counts * np.arange(1, len(counts) + 1))
        with np.errstate(invalid="ignore"):
            separation = np.nan_to_num((moment[-1] * below - moment * below[-1]) ** 2 / (below * (below[-1] - below)))
        position = np.flatnonzero(separation == separation.max()).mean() + 1 if separation.any() else 0
        slot = math.ceil((first + last) / 2)
        levels[slot - 1] = low + position
        split(low, low + position, first, slot - 1)
        split(low + position + 1, high, slot + 1, last)

    split(1, 256, 1, 8)
    return levels


def border_of(binary):
    framed = np.pad(binary, 1, constant_values=True)
    upright = framed[:-2] & framed[1:-1] & framed[2:]
    return binary & ~(upright[:, :-2] & upright[:, 1:-1] & upright[:, 2:])


def box_dimension(border):
    side = 2 ** math.ceil(math.log2(max(border.shape)))
    boxes = np.pad(border, [(0, side - length) for length in border.shape])
    counts = [np.count_nonzero(boxes)]
    while len(boxes) > 1:
        boxes = boxes[::2, ::2] | boxes[1::2, ::2] | boxes[::2, 1::2] | boxes[1::2, 1::2]
        counts.append(np.count_nonzero(boxes))
    return np.polyfit(-np.log(2) * np.arange(len(counts)), np.log(counts), 1)[0]


def sfta(grey):
    cuts = [*(255 * otsu_levels(grey) / 256), 255]
    binaries = [grey > cut for cut in cuts[:-1]] + [(grey > cuts[k]) & (grey < cuts[k + 1]) for k in range(8)]
    borders = map(border_of, binaries)
    return np.ravel([(box_dimension(b), grey[b].mean(), b.sum()) if b.any() else (0, 0, 0) for b in borders])


def entropy(shares):
    shares = shares[shares > 0]
    return -(shares * np.log2(shares)).sum()


def glcm(grey, levels=32):
    angles = np.arange(4) * np.pi / 4
    return glcm_statistics(graycomatrix(grey // (256 // levels), [1], angles, levels, symmetric=True).sum(axis=(2, 3)))


def glcm_statistics(counts):
    levels, p = len(counts), counts / counts.sum()
    i, j = np.ogrid[1 : levels + 1, 1 : levels + 1]
    gap, marginal = abs(i - j), p.sum(axis=0)
    mean = (i * p).sum()
    variance, dissimilarity = ((i - mean) ** 2 * p).sum(), (gap * p).sum()
    sums, differences = np.bincount((i + j).ravel(), p.ravel()), np.bincount(gap.ravel(), p.ravel())
    centred, k = np.arange(len(sums)) - 2 * mean, np.arange(levels)
    joint_entropy, marginal_entropy = entropy(p), entropy(marginal)
    information = 2 * marginal_entropy - joint_entropy
    used = marginal > 0
    scaled = p[used][:, used] / np.sqrt(np.outer(marginal[used], marginal[used]))
    return np.array(
        [
            (p * p).sum(),
            joint_entropy,
            dissimilarity,
            k**2 @ differences,
            differences @ (1 / (1 + k)),
            ((i - mean) * (j - mean) * p).sum() / variance,
            differences @ (1 / (1 + k**2)),
            (i * j * p).sum(),
            centred**3 @ sums,
            centred**4 @ sums,
            p.max(),
            variance,
            2 * mean,
            centred**2 @ sums,
            entropy(sums),
            (k - dissimilarity) ** 2 @ differences,
            entropy(differences),
            -information / marginal_entropy,
            np.sqrt(1 - np.exp(-2 * information)),
            np.linalg.svd(scaled, compute_uv=False)[1],
            differences @ (1 / (1 + k / levels)),
            differences @ (1 / (1 + (k / levels) ** 2)),
        ]
    )
