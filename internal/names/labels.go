package names

import "strconv"

// Labels returns a distinct label for each of a file's items of one kind, numbering
// equal names among themselves. Package loaders states the rule for its users.
func Labels(kind string, itemNames []string) []string {
	labels := make([]string, len(itemNames))
	taken := make(map[string]bool, len(itemNames))
	for i, name := range itemNames {
		if name == "" {
			name = "unnamed"
		}
		labels[i] = kind + "/" + NFC(name)
		taken[labels[i]] = true
	}
	if len(taken) == len(labels) {
		return labels
	}
	last := map[string]int{}
	for i, label := range labels {
		last[label]++
		for last[label] > 1 {
			if labels[i] = label + "." + strconv.Itoa(last[label]); !taken[labels[i]] {
				break
			}
			last[label]++
		}
	}
	return labels
}
