// A contest solution with one bug: a bishop moves at most six squares.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func abs(value int) int {
	if value < 0 {
		return -value
	}
	return value
}

// Returns the maximum distance that a piece of kind moves in steps of (rowStep, columnStep).
func getMaxDistance(kind byte, rowStep, columnStep int) int {
	isDiagonal := abs(rowStep) == 1 && abs(columnStep) == 1
	isStraight := abs(rowStep)+abs(columnStep) == 1
	switch {
	case kind == 'Q' && (isDiagonal || isStraight), kind == 'R' && isStraight:
		return 7
	case kind == 'B' && isDiagonal:
		return 6
	case kind == 'K' && (isDiagonal || isStraight), kind == 'P' && isDiagonal && rowStep == 1,
		kind == 'N' && abs(rowStep*columnStep) == 2:
		return 1
	}
	return 0
}

func main() {
	input, output := bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)
	defer output.Flush()
	var caseCount, pieceCount int
	fmt.Fscan(input, &caseCount)
	for number := 1; number <= caseCount; number++ {
		board := map[[2]int]byte{}
		for fmt.Fscan(input, &pieceCount); pieceCount > 0; pieceCount-- {
			var piece string
			fmt.Fscan(input, &piece)
			board[[2]int{int(piece[0]), int(piece[1])}] = piece[3]
		}
		count := 0
		for square, kind := range board {
			for step := 0; step < 25; step++ {
				rowStep, columnStep := step/5-2, step%5-2
				for distance := 1; distance <= getMaxDistance(kind, rowStep, columnStep); distance++ {
					if board[[2]int{square[0] + distance*rowStep, square[1] + distance*columnStep}] != 0 {
						count++
						break
					}
				}
			}
		}
		fmt.Fprintf(output, "Case #%d: %d\n", number, count)
	}
}
