import java.io.FileReader;
import java.util.Arrays;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.supervised.attribute.Discretize;

/**
 * Runs Weka's supervised discretiser on each ARFF file given. Each output line holds the seconds spent finding
 * the cut points, without reading or converting the samples, and then each feature's cut points.
 */
public class WekaDiscretise {
    static class Cuts extends Discretize {
        double seconds;

        @Override
        protected void calculateCutPoints() {
            long start = System.nanoTime();
            super.calculateCutPoints();
            seconds = (System.nanoTime() - start) / 1e9;
        }
    }

    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            Instances data = new Instances(new FileReader(path));
            data.setClassIndex(data.numAttributes() - 1);
            Cuts filter = new Cuts();
            filter.setInputFormat(data);
            Filter.useFilter(data, filter);
            StringBuilder line = new StringBuilder("[" + filter.seconds);
            for (int feature = 0; feature < data.classIndex(); feature++) {
                double[] cuts = filter.getCutPoints(feature);
                line.append(",").append(cuts == null ? "[]" : Arrays.toString(cuts));
            }
            System.out.println(line.append("]"));
        }
    }
}
